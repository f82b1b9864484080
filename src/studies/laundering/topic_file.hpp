#pragma once

#include <filesystem>
#include <optional>

#include "studies/laundering/corpus.hpp"
#include "table/fields.hpp"

// Finding the topics of a user's file, outside any run.
namespace evenhand::laundering {

struct TopicFile {
  Table table;
  // Empty if it has none.
  std::vector<std::string> texts;
  std::optional<topics::Directions> embeddings;
};

// `path` is a table with `text`, `embedding` or both, or a .npy file. `embeddings` is empty, or a .npy file with a row
// for each of the table's. Throws InputError.
TopicFile read_topic_file(const std::filesystem::path& path, const FieldMap& map,
                          const std::filesystem::path& embeddings);

// The rows with `topic` added, and with `umap_1` to `umap_5` if asked.
Table with_topics(Table table, const topics::TopicModel& model, bool with_points);

}  // namespace evenhand::laundering
