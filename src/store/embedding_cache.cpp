#include "store/embedding_cache.hpp"

#include <cstring>

#include "base/files.hpp"
#include "store/schema.hpp"

namespace evenhand {
namespace {

constexpr const char* embeddings_file = "embeddings.sqlite";

std::filesystem::path path_in(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw_write_error(folder, error.value());
  return folder / embeddings_file;
}

}  // namespace

EmbeddingCache::EmbeddingCache(const std::filesystem::path& folder) : database_(path_in(folder)) {
  // "EvEm". The values are little-endian 32-bit floats.
  const Schema schema{0x4576456D, {"CREATE TABLE embeddings (key TEXT PRIMARY KEY, floats BLOB NOT NULL)"}};
  prepare_schema(database_, (folder / embeddings_file).string(), schema);
}

std::vector<std::vector<float>> EmbeddingCache::find(std::span<const std::string> keys) const {
  Statement select(database_, "SELECT floats FROM embeddings WHERE key = ?");
  std::vector<std::vector<float>> found(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (!select.with(keys[i]).step()) continue;
    const std::string bytes = select.text(0);
    found[i].resize(bytes.size() / sizeof(float));
    if (!found[i].empty()) std::memcpy(found[i].data(), bytes.data(), found[i].size() * sizeof(float));
  }
  return found;
}

void EmbeddingCache::put(std::span<const std::string> keys, std::span<const std::vector<float>> embeddings) {
  database_.transact([&] {
    Statement insert(database_, "INSERT OR REPLACE INTO embeddings VALUES (?, CAST(? AS BLOB))");
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const std::string_view bytes(reinterpret_cast<const char*>(embeddings[i].data()),
                                   embeddings[i].size() * sizeof(float));
      insert.with(keys[i], bytes).step();
    }
  });
}

}  // namespace evenhand
