#include <cmath>
#include <cstdint>
#include <string_view>

#include "base/error.hpp"
#include "python/arrow_stream.hpp"
#include "table/limits.hpp"

namespace evenhand::python {
namespace {

// A schema or an array that a stream has handed over.
template <typename Part>
struct Received {
  Received() = default;
  ~Received() {
    if (part.release != nullptr) part.release(&part);
  }
  Received(const Received&) = delete;
  Received& operator=(const Received&) = delete;

  Part part{};
};

bool bit_at(const void* bits, std::int64_t place) {
  return (static_cast<const std::uint8_t*>(bits)[place / 8] >> (place % 8) & 1U) != 0;
}

Json arrow_cell(const ArrowSchema& schema, const ArrowArray& array, std::int64_t row) {
  const std::string_view format = schema.format;
  const std::int64_t place = array.offset + row;
  if (format == "n" || (array.buffers[0] != nullptr && !bit_at(array.buffers[0], place))) return nullptr;
  if (format == "+s") {
    Json object = Json::object();
    for (std::int64_t i = 0; i < schema.n_children; ++i)
      object[schema.children[i]->name] = arrow_cell(*schema.children[i], *array.children[i], place);
    return object;
  }
  if (format == "b") return bit_at(array.buffers[1], place);
  if (format == "g") {
    const double number = static_cast<const double*>(array.buffers[1])[place];
    return std::isfinite(number) ? Json(number) : Json();
  }
  const auto* wholes = static_cast<const std::int64_t*>(array.buffers[1]);
  if (format == "l" && schema.dictionary == nullptr) return wholes[place];
  if (format == "+L") {
    Json list = Json::array();
    for (std::int64_t i = wholes[place]; i < wholes[place + 1]; ++i)
      list.push_back(arrow_cell(*schema.children[0], *array.children[0], i));
    return list;
  }
  if (format != "U" && format != "Z")
    throw InputError(R"(the column "{}" has the Arrow format "{}". Turn it into text.)", schema.name, format);
  const std::string_view text(static_cast<const char*>(array.buffers[2]) + wholes[place],
                              wholes[place + 1] - wholes[place]);
  return format == "U" ? Json(text) : parse_json(text, schema.name);
}

}  // namespace

Table read_arrow_stream(ArrowArrayStream& stream) {
  const auto check = [&](int status) {
    if (status == 0) return;
    const char* cause = stream.get_last_error(&stream);
    throw InputError("the table cannot be read: {}", cause != nullptr ? cause : "its stream failed");
  };
  Received<ArrowSchema> schema;
  check(stream.get_schema(&stream, &schema.part));
  Table table;
  for (std::int64_t i = 0; i < schema.part.n_children; ++i) table.columns.emplace_back(schema.part.children[i]->name);
  while (true) {
    Received<ArrowArray> batch;
    check(stream.get_next(&stream, &batch.part));
    if (batch.part.release == nullptr) return table;
    check_shape(table.records.size() + batch.part.length, table.columns.size(), "the table");
    for (std::int64_t row = 0; row < batch.part.length; ++row) {
      std::vector<Json>& cells = table.records.emplace_back().cells;
      cells.reserve(table.columns.size());
      for (std::size_t i = 0; i < table.columns.size(); ++i)
        cells.push_back(arrow_cell(*schema.part.children[i], *batch.part.children[i], batch.part.offset + row));
    }
  }
}

}  // namespace evenhand::python
