#include "studies/laundering/topic_file.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "table/npy.hpp"

namespace evenhand::laundering {
namespace {

topics::Directions room_for(std::size_t rows, std::size_t columns, const std::string& source) {
  if (columns < 2 || columns > topics::max_dimensions)
    throw InputError("{}: an embedding needs from 2 to {} values, not {}", source, topics::max_dimensions, columns);
  return {rows, columns};
}

topics::Directions from_npy(const std::filesystem::path& path) {
  NpyFile file(path);
  topics::Directions directions = room_for(file.rows(), file.columns(), path.string());
  for (std::size_t row = 0; row < file.rows(); ++row) {
    if (!topics::set_direction(directions[row], file.next()))
      throw InputError("{}: row {} holds a value that is not a finite number", path.string(), row + 1);
  }
  return directions;
}

// A list, or the text of one as JSON or NumPy prints it. What is no number becomes NaN.
std::vector<float> numbers_in(const Json& cell) {
  constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
  std::vector<float> numbers;
  if (cell.is_array()) {
    for (const Json& value : cell) numbers.push_back(value.is_number() ? value.get<float>() : not_a_number);
    return numbers;
  }
  // "0,5; 1" and "0,5 1" have decimal commas, and "0,5,1" and "0, 5" have none.
  static const Pattern decimal_commas(R"(\A(?=[^.]*+\z)(?=.*?\d,\d).*?\d(?:;|\s+[-+\d]))");
  constexpr std::string_view between = "[],; \t\r\n";
  std::string text = cell_text(cell);
  if (decimal_commas.found_in(text)) std::ranges::replace(text, ',', '.');
  for (std::size_t begin = 0; (begin = text.find_first_not_of(between, begin)) != std::string::npos;) {
    const std::size_t end = std::min(text.find_first_of(between, begin), text.size());
    double value = 0;
    const auto [stop, error] = std::from_chars(text.data() + begin, text.data() + end, value);
    numbers.push_back(error == std::errc() && stop == text.data() + end ? static_cast<float>(value) : not_a_number);
    begin = end;
  }
  return numbers;
}

// A row with no embedding gets zeros, and so no topic.
topics::Directions from_column(const Fields& fields) {
  const Table& table = fields.table();
  topics::Directions directions;
  for (std::size_t row = 0; row < table.records.size(); ++row) {
    const std::vector<float> numbers = numbers_in(fields.cell(table.records[row], "embedding"));
    if (numbers.empty()) continue;
    const std::string place = table.place(table.records[row]);
    if (directions.rows() == 0) directions = room_for(table.records.size(), numbers.size(), place);
    if (numbers.size() != directions.columns())
      throw InputError("{}: this embedding has {} values, and earlier ones {}", place, numbers.size(),
                       directions.columns());
    if (!topics::set_direction(directions[row], numbers))
      throw InputError("{}: the embedding holds something that is not a finite number", place);
  }
  if (directions.rows() == 0) throw InputError("{}: every embedding is empty", table.source);
  return directions;
}

struct TopicFile {
  Table table;
  // Empty if it has none.
  std::vector<std::string> texts;
  std::optional<topics::Directions> embeddings;
};

TopicFile read_topic_file(const Context& context, const std::filesystem::path& path, const FieldMap& map,
                          const std::filesystem::path& embeddings) {
  TopicFile file;
  if (lower(path.extension().string()) == ".npy") {
    if (!embeddings.empty() || !map.empty())
      throw InputError("{} holds only embeddings, so --embeddings and --map do not apply", path.string());
    file.embeddings = from_npy(path);
    file.table.columns = {"row"};
    for (std::size_t row = 0; row < file.embeddings->rows(); ++row)
      file.table.records.emplace_back(row + 1).cells.emplace_back(row);
    return file;
  }
  Fields fields(context, path, {"text", "embedding"}, map);
  const std::size_t rows = fields.table().records.size();
  if (!embeddings.empty()) {
    file.embeddings = from_npy(embeddings);
    if (file.embeddings->rows() != rows) {
      throw InputError("{} has {}, and {} has {}", embeddings.string(), counted(file.embeddings->rows(), "row"),
                       path.string(), with_commas(rows));
    }
  } else if (fields.has("embedding")) {
    file.embeddings = from_column(fields);
  } else {
    fields.require("text");
  }
  for (std::size_t row = 0; fields.has("text") && row < rows; ++row) {
    const std::string text = valid_utf8(cell_text(fields.cell(fields.table().records[row], "text")));
    file.texts.push_back(replace_all(text, "\r\n", "\n"));
  }
  file.table = std::move(fields).take_table();
  return file;
}

Table with_topics(Table table, const topics::TopicModel& model, bool with_points) {
  const std::size_t axes = with_points ? model.points.columns() : 0;
  table.add_column("topic");
  for (std::size_t axis = 1; axis <= axes; ++axis) table.add_column(fmt::format("umap_{}", axis));
  for (std::size_t row = 0; row < table.records.size(); ++row) {
    table.records[row].cells.emplace_back(model.topics[row]);
    for (std::size_t axis = 0; axis < axes; ++axis) table.records[row].cells.emplace_back(model.points[row][axis]);
  }
  return table;
}

}  // namespace

Corpus write_topics(const Context& context, const TopicFileOptions& options) {
  check_table_path(options.out);
  TopicFile file = read_topic_file(context, options.file, options.map, options.embeddings);
  if (file.embeddings && !options.corpus.embedder.id.empty())
    throw InputError("--embedder: the embeddings are given, so none is needed");
  Corpus corpus = file.embeddings
                      ? topics_of_embeddings(context, std::move(*file.embeddings), file.texts, options.corpus.topics)
                      : topics_of_texts(context, file.texts, options.corpus);
  for (const std::string& note : corpus.model.notes) context.say("note: " + note);
  write_table(context, options.out, with_topics(std::move(file.table), corpus.model, options.with_points));
  return corpus;
}

}  // namespace evenhand::laundering
