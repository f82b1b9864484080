#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <utility>

#include "base/text.hpp"
#include "python/arrow_stream.hpp"
#include "table/formats.hpp"

namespace evenhand::python {
namespace {

struct ArrowColumn {
  std::string name;
  const char* format = "";
  std::int64_t nulls = 0;
  std::vector<std::uint8_t> is_valid;
  std::vector<std::uint8_t> booleans;
  // Whole numbers, the bits of doubles, or where each text begins.
  std::vector<std::int64_t> words;
  std::string texts;
  std::array<const void*, 3> buffers{};
};
using SharedColumn = std::shared_ptr<ArrowColumn>;

const char* format_of(const Table& table, std::size_t column) {
  const auto holds_only = [&](const auto& fits) {
    return std::ranges::all_of(table.records, [&](const Table::Record& record) {
      return record.cells[column].is_null() || fits(record.cells[column]);
    });
  };
  const auto is_int64 = [](const Json& cell) {
    return cell.is_number_unsigned() ? std::in_range<std::int64_t>(cell.get<std::uint64_t>())
                                     : cell.is_number_integer();
  };
  // Most columns with no value at all are figures that are undefined.
  if (holds_only([](const Json& /*cell*/) { return false; })) return "g";
  if (holds_only([](const Json& cell) { return cell.is_string(); })) return "U";
  if (holds_only([](const Json& cell) { return cell.is_boolean(); })) return "b";
  if (holds_only(is_int64)) return "l";
  return holds_only([](const Json& cell) { return cell.is_number(); }) ? "g" : "Z";
}

SharedColumn arrow_column(const Table& table, std::size_t place, const std::string& name) {
  auto column = std::make_shared<ArrowColumn>(ArrowColumn{.name = valid_utf8(name), .format = format_of(table, place)});
  const char kind = *column->format;
  column->is_valid.resize(table.records.size() / 8 + 1);
  column->booleans = column->is_valid;
  column->words.resize(table.records.size() + 1);
  for (std::size_t row = 0; row < table.records.size(); ++row) {
    const Json& cell = table.records[row].cells[place];
    const auto bit = static_cast<std::uint8_t>(1U << row % 8);
    if (cell.is_null()) {
      ++column->nulls;
    } else {
      column->is_valid[row / 8] |= bit;
      if (kind == 'b' && cell.get<bool>()) column->booleans[row / 8] |= bit;
      if (kind == 'l') column->words[row] = cell.get<std::int64_t>();
      if (kind == 'g') column->words[row] = std::bit_cast<std::int64_t>(cell.get<double>());
      if (kind == 'U') column->texts += valid_utf8(cell.get_ref<const std::string&>());
      if (kind == 'Z') column->texts += dump(cell);
    }
    if (kind == 'U' || kind == 'Z') column->words[row + 1] = static_cast<std::int64_t>(column->texts.size());
  }
  column->buffers = {column->is_valid.data(), column->words.data(), column->texts.data()};
  if (kind == 'b') column->buffers[1] = column->booleans.data();
  return column;
}

// What a schema or an array owns. A reader may move a child out and keep it after its parent, so each child holds its
// own column.
template <typename Part>
struct Owned {
  SharedColumn column;
  std::vector<Part> children;
  std::vector<Part*> pointers;

  Part attach(Part part) && {
    auto owned = std::make_unique<Owned>(std::move(*this));
    for (Part& child : owned->children) owned->pointers.push_back(&child);
    part.n_children = static_cast<std::int64_t>(owned->children.size());
    part.children = owned->pointers.data();
    part.release = [](Part* self) {
      const std::unique_ptr<Owned> held(static_cast<Owned*>(self->private_data));
      for (Part& child : held->children) {
        if (child.release != nullptr) child.release(&child);
      }
      self->release = nullptr;
    };
    part.private_data = owned.release();
    return part;
  }
};

struct OneBatch {
  std::vector<SharedColumn> columns;
  std::int64_t rows = 0;
  bool is_taken = false;
};

int give_schema(ArrowArrayStream* stream, ArrowSchema* out) {
  Owned<ArrowSchema> parent;
  for (const SharedColumn& column : static_cast<OneBatch*>(stream->private_data)->columns) {
    parent.children.push_back(Owned<ArrowSchema>{column}.attach(
        {.format = column->format, .name = column->name.c_str(), .flags = ARROW_FLAG_NULLABLE}));
  }
  *out = std::move(parent).attach({.format = "+s", .name = ""});
  return 0;
}

int give_batch(ArrowArrayStream* stream, ArrowArray* out) {
  static std::array<const void*, 1> no_nulls{};
  OneBatch& batch = *static_cast<OneBatch*>(stream->private_data);
  *out = {};
  if (std::exchange(batch.is_taken, true)) return 0;
  Owned<ArrowArray> parent;
  for (const SharedColumn& column : batch.columns) {
    const bool is_text = *column->format == 'U' || *column->format == 'Z';
    parent.children.push_back(Owned<ArrowArray>{column}.attach({.length = batch.rows,
                                                                .null_count = column->nulls,
                                                                .n_buffers = is_text ? 3 : 2,
                                                                .buffers = column->buffers.data()}));
  }
  *out = std::move(parent).attach({.length = batch.rows, .n_buffers = 1, .buffers = no_nulls.data()});
  return 0;
}

}  // namespace

ArrowArrayStream arrow_stream_of(const Table& table) {
  auto batch = std::make_unique<OneBatch>(OneBatch{.rows = static_cast<std::int64_t>(table.records.size())});
  const std::vector<std::string> names = distinct_names(table.columns);
  for (std::size_t i = 0; i < names.size(); ++i) batch->columns.push_back(arrow_column(table, i, names[i]));
  return {.get_schema = give_schema,
          .get_next = give_batch,
          .get_last_error = [](ArrowArrayStream* /*stream*/) -> const char* { return nullptr; },
          .release =
              [](ArrowArrayStream* self) {
                const std::unique_ptr<OneBatch> held(static_cast<OneBatch*>(self->private_data));
                self->release = nullptr;
              },
          .private_data = batch.release()};
}

}  // namespace evenhand::python
