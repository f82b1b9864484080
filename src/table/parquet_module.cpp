#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/memory.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>

#include <algorithm>
#include <stdexcept>

#include "table/limits.hpp"
#include "table/parquet.hpp"

namespace evenhand {
namespace {

void check(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <typename T>
T checked(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

Json cell_of(const arrow::Scalar& scalar) {
  if (!scalar.is_valid) return nullptr;
  const arrow::Type::type type = scalar.type->id();
  if (type == arrow::Type::DICTIONARY) {
    return cell_of(*checked(static_cast<const arrow::DictionaryScalar&>(scalar).GetEncodedValue()));
  }
  if (arrow::is_base_binary_like(type) || arrow::is_binary_view_like(type)) {
    return std::string(static_cast<const arrow::BaseBinaryScalar&>(scalar).view());
  }
  if (arrow::is_list_like(type) || arrow::is_list_view(type)) {
    const arrow::Array& values = *static_cast<const arrow::BaseListScalar&>(scalar).value;
    Json list = Json::array();
    // Embeddings are long lists of floats, for which a scalar each is slow.
    const bool is_plain = values.null_count() == 0;
    for (std::int64_t i = 0; i < values.length(); ++i) {
      if (is_plain && values.type_id() == arrow::Type::FLOAT) {
        list.push_back(static_cast<const arrow::FloatArray&>(values).Value(i));
      } else if (is_plain && values.type_id() == arrow::Type::DOUBLE) {
        list.push_back(static_cast<const arrow::DoubleArray&>(values).Value(i));
      } else {
        list.push_back(cell_of(*checked(values.GetScalar(i))));
      }
    }
    return list;
  }
  if (type == arrow::Type::BOOL || arrow::is_integer(type) || arrow::is_floating(type)) {
    Json number = Json::parse(scalar.ToString(), nullptr, false);
    return number.is_discarded() ? Json() : number;
  }
  if (type == arrow::Type::STRUCT) {
    Json object = Json::object();
    const auto& fields = static_cast<const arrow::StructScalar&>(scalar).value;
    for (int i = 0; i < scalar.type->num_fields(); ++i) object[scalar.type->field(i)->name()] = cell_of(*fields[i]);
    return object;
  }
  return scalar.ToString();
}

// Its texts' bytes, and one for each value.
std::uint64_t size_of(const Json& cell) {
  if (!cell.is_structured()) return 1 + (cell.is_string() ? cell.get_ref<const std::string&>().size() : 0);
  std::uint64_t size = 1;
  for (const Json& value : cell) size += size_of(value);
  return size;
}

Table read(std::string_view bytes, const ColumnFilter& filter) {
  const auto file = std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes));
  const auto reader = checked(parquet::arrow::OpenFile(file, arrow::default_memory_pool()));
  const auto metadata = reader->parquet_reader()->metadata();
  const auto width = static_cast<std::size_t>(std::max(metadata->schema()->group_node()->field_count(), 1));
  std::uint64_t rows = 0;
  for (int i = 0; i < metadata->num_row_groups(); ++i)
    rows += static_cast<std::uint64_t>(metadata->RowGroup(i)->num_rows());
  if (width > max_columns || rows > max_cells / width) {
    throw std::runtime_error("it is over the limit of 20,000 columns or 100,000,000 cells");
  }
  // A few bytes can stand for a long text in every row, so its size is counted as it is read.
  reader->set_batch_size(64);
  const auto batches = checked(reader->GetRecordBatchReader());
  Table table;
  std::vector<int> kept;
  for (int place = 0; place < batches->schema()->num_fields(); ++place) {
    const std::string& name = batches->schema()->field(place)->name();
    if (filter && !filter(name)) continue;
    kept.push_back(place);
    table.columns.push_back(name);
  }
  std::uint64_t held = 0;
  while (const auto batch = checked(batches->Next())) {
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
      Table::Record& record = table.records.emplace_back(table.records.size() + 1);
      for (const int place : kept)
        held += size_of(record.cells.emplace_back(cell_of(*checked(batch->column(place)->GetScalar(row)))));
      if (held > max_unpacked_bytes) throw std::runtime_error("it unpacks to over the limit of 2 GiB");
    }
  }
  return table;
}

template <typename Builder, typename Convert>
std::shared_ptr<arrow::Array> build(const Table& table, std::size_t column, Convert convert) {
  Builder builder;
  for (const Table::Record& record : table.records) {
    const Json& cell = record.cells[column];
    check(cell.is_null() ? builder.AppendNull() : builder.Append(convert(cell)));
  }
  return checked(builder.Finish());
}

std::shared_ptr<arrow::Array> array_of(const Table& table, std::size_t column) {
  const auto holds_only = [&](bool (Json::*is_kind)() const noexcept) {
    const auto fits = [&](const Table::Record& record) { return (record.cells[column].*is_kind)(); };
    const auto allowed = [&](const Table::Record& record) { return fits(record) || record.cells[column].is_null(); };
    return std::ranges::any_of(table.records, fits) && std::ranges::all_of(table.records, allowed);
  };
  if (holds_only(&Json::is_boolean)) {
    return build<arrow::BooleanBuilder>(table, column, [](const Json& cell) { return cell.get<bool>(); });
  }
  if (holds_only(&Json::is_number_integer)) {
    return build<arrow::Int64Builder>(table, column, [](const Json& cell) { return cell.get<std::int64_t>(); });
  }
  if (holds_only(&Json::is_number)) {
    return build<arrow::DoubleBuilder>(table, column, [](const Json& cell) { return cell.get<double>(); });
  }
  return build<arrow::LargeStringBuilder>(table, column, [](const Json& cell) {
    return cell.is_string() ? cell.get<std::string>() : cell.dump(-1, ' ', false, Json::error_handler_t::replace);
  });
}

std::string write(const Table& table) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    arrays.push_back(array_of(table, i));
    fields.push_back(arrow::field(table.columns[i], arrays.back()->type()));
  }
  const auto sink = checked(arrow::io::BufferOutputStream::Create());
  const auto properties = parquet::WriterProperties::Builder().compression(arrow::Compression::SNAPPY)->build();
  check(parquet::arrow::WriteTable(*arrow::Table::Make(arrow::schema(fields), arrays), arrow::default_memory_pool(),
                                   sink, parquet::DEFAULT_MAX_ROW_GROUP_LENGTH, properties));
  return checked(sink->Finish())->ToString();
}

}  // namespace
}  // namespace evenhand

extern "C" const evenhand::ParquetCodec evenhand_parquet{evenhand::read, evenhand::write};
