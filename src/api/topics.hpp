#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "api/ranges.hpp"
#include "api/workspace.hpp"
#include "studies/laundering/corpus.hpp"
#include "table/fields.hpp"

namespace evenhand::api {

// How texts are grouped into topics.
struct GroupingOptions {
  // Fewest texts that make a topic. Raise it for fewer, broader topics.
  std::uint64_t min_size = topics::TopicOptions().min_size;
  // The size of UMAP's neighbourhoods. Raise it to weigh broad structure more.
  std::uint64_t neighbours = topics::TopicOptions().neighbours;
  // "hf:ID", "hf:DIR" or a name from evenhand.toml. Unset for all-MiniLM-L6-v2.
  std::optional<std::string> embedder;
  // Unset for all cores. The embedder's threads are libtorch's, which OMP_NUM_THREADS sets for the whole process.
  std::optional<std::uint64_t> threads;
  std::uint64_t seed = 0;
};

namespace range {
inline constexpr WholeRange min_size{"--min-size", 2, 100'000};
inline constexpr WholeRange neighbours{"--neighbours", 3, 200};
inline constexpr WholeRange threads{"--threads", 1, 4096};
}  // namespace range

// Checks the options, and throws InputError.
laundering::CorpusOptions corpus_options(Workspace& workspace, const GroupingOptions& options,
                                         const Resources& resources);

struct TopicsOptions {
  // A table with `text`, `embedding` or both, or a .npy file of embeddings.
  std::filesystem::path file;
  FieldMap map;
  // Empty, or a .npy file with an embedding for each row.
  std::filesystem::path embeddings;
  // Where the rows go, with `topic` added.
  std::filesystem::path out;
  // Also write the coordinates that were clustered.
  bool with_points = false;
  GroupingOptions grouping;
  Resources resources;
};

}  // namespace evenhand::api
