#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/database.hpp"

namespace evenhand {

// Embeddings by key, in FOLDER/embeddings.sqlite. It is only a cache: deleting it loses nothing but time.
class EmbeddingCache {
 public:
  explicit EmbeddingCache(const std::filesystem::path& folder);

  // Empty for a key that has none.
  std::vector<std::vector<float>> find(std::span<const std::string> keys) const;
  // Commits them before it returns.
  void put(std::span<const std::string> keys, std::span<const std::vector<float>> embeddings);

 private:
  Database database_;
};

}  // namespace evenhand
