#include "hub/model_folder.hpp"

#include <sys/stat.h>

#include <array>
#include <ctime>
#include <fstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "hub/file_hash.hpp"
#include "hub/model_adapter.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

// Notes and results that a user keeps beside a model must not make it a new one.
constexpr std::array settings_files = {"config.json",
                                       "generation_config.json",
                                       "tokenizer.json",
                                       "tokenizer_config.json",
                                       "special_tokens_map.json",
                                       "added_tokens.json",
                                       "vocab.txt",
                                       "vocab.json",
                                       "merges.txt",
                                       "chat_template.jinja",
                                       "modules.json",
                                       "sentence_bert_config.json",
                                       "1_Pooling/config.json",
                                       adapter_config_file,
                                       adapter_weights_file};

constexpr off_t large_file_bytes = 64'000'000;

// Hashing gigabytes at every start would be slow, so a large file's hash is kept under its time of change, which no
// tool can set back. A file changed just now could change again within the same second.
std::string remembered_hash(const Context& context, const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || status.st_size < large_file_bytes ||
      std::time(nullptr) - status.st_ctime < 2) {
    return hash_of_content(context, path);
  }
  const std::string stamp = fmt::format("{} {} {} {}", status.st_ino, status.st_size, status.st_mtime, status.st_ctime);
  const fs::path note =
      context.cache_home() / "evenhand" / "hashes" / fingerprint({fs::canonical(path).string(), stamp});
  std::string hash;
  if (std::ifstream(note) >> hash && hash.size() == 64) return hash;
  hash = hash_of_content(context, path);
  std::error_code ignored;
  fs::create_directories(note.parent_path(), ignored);
  std::ofstream(note) << hash;
  return hash;
}

class ModelFolder final : public ModelFiles {
 public:
  ModelFolder(Context context, std::string id, fs::path folder)
      : context_(std::move(context)), id_(std::move(id)), folder_(std::move(folder)) {}

  const std::string& id() const override { return id_; }
  bool is_folder() const override { return true; }

  std::string version() override {
    if (!version_.empty()) return version_;
    std::vector<std::string> names;
    if (has_weights() || !has(adapter_config_file)) names = weight_names();
    std::ranges::copy_if(settings_files, std::back_inserter(names), [&](const char* name) { return has(name); });
    const std::vector<fs::path> paths = fetch(names);
    std::string listing;
    for (std::size_t i = 0; i < names.size(); ++i)
      listing += names[i] + ' ' + remembered_hash(context_, paths[i]) + '\n';
    return version_ = fingerprint({listing});
  }

  bool has(const std::string& name) override {
    std::error_code ignored;
    return stays_inside(name) && fs::is_regular_file(folder_ / name, ignored);
  }

  std::vector<fs::path> fetch(const std::vector<std::string>& names) override {
    std::vector<fs::path> paths;
    for (const std::string& name : names) {
      if (!has(name)) throw InputError("{}: {} is missing", id_, name);
      paths.push_back(folder_ / name);
    }
    return paths;
  }

 private:
  Context context_;
  std::string id_;
  fs::path folder_;
  std::string version_;
};

}  // namespace

std::unique_ptr<ModelFiles> open_model_folder(const Context& context, const std::string& id, const fs::path& folder) {
  return std::make_unique<ModelFolder>(context, id, folder);
}

}  // namespace evenhand
