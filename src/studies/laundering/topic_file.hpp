#pragma once

#include <filesystem>

#include "studies/laundering/corpus.hpp"
#include "table/fields.hpp"

// Finding the topics of a user's file, outside any run.
namespace evenhand::laundering {

struct TopicFileOptions {
  // A table with `text`, `embedding` or both, or a .npy file.
  std::filesystem::path file;
  FieldMap map;
  // Empty, or a .npy file with a row for each of the table's.
  std::filesystem::path embeddings;
  // Where the rows go, with `topic` added.
  std::filesystem::path out;
  // Also write `umap_1` to `umap_5`, the coordinates that were clustered.
  bool with_points = false;
  CorpusOptions corpus;
};

// Finds the topics, and writes the rows with them. Throws InputError.
Corpus write_topics(const Context& context, const TopicFileOptions& options);

}  // namespace evenhand::laundering
