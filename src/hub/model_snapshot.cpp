#include "hub/model_snapshot.hpp"

#include <algorithm>
#include <fstream>
#include <map>

#include "base/files.hpp"
#include "base/text.hpp"
#include "hub/model_adapter.hpp"
#include "hub/model_hub.hpp"
#include "hub/model_unavailable.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

using Kind = HubAnswer::Kind;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// For what only spares a later request: a cache that is shared read-only must still serve.
void note_if_possible(const fs::path& path, std::string_view content) {
  try {
    write_file(path, content);
  } catch (const InputError&) {
    return;
  }
}

class ModelSnapshot final : public ModelFiles {
 public:
  ModelSnapshot(Context context, const std::string& id, const std::string& revision)
      : context_(std::move(context)), id_(id), root_(hub_.cache / ("models--" + replace_all(id, "/", "--"))) {
    if (is_commit(revision)) {
      commit_ = revision;
    } else {
      resolve(revision);
    }
    if (hub_.offline && !is_cached()) {
      throw ModelUnavailable("{}: its revision {} is not in {}, and HF_HUB_OFFLINE forbids a download.", id_, revision,
                             hub_.cache.string());
    }
  }

  const std::string& id() const override { return id_; }
  std::string version() override { return commit_; }
  bool is_folder() const override { return false; }

  bool has(const std::string& name) override {
    if (!stays_inside(name)) return false;
    if (is_there(snapshot() / name)) return true;
    if (const auto known = remote_.find(name); known != remote_.end()) return known->second.has_value();
    const fs::path absence = root_ / ".no_exist" / commit_ / name;
    if (hub_.offline || is_there(absence)) return false;

    HubAnswer answer = ask_hub(context_, hub_, id_, commit_, name);
    if (answer.kind == Kind::failed || answer.kind == Kind::no_revision) {
      fall_back_to_cache(answer);
      return false;
    }
    has_answered_ = true;
    if (answer.kind == Kind::no_file) note_if_possible(absence, "");
    remote_[name] = answer.kind == Kind::found ? std::optional(std::move(answer.download)) : std::nullopt;
    return answer.kind == Kind::found;
  }

  std::uint64_t bytes_to_fetch(const std::string& name) override {
    if (!has(name) || is_there(snapshot() / name)) return 0;
    const Download& file = *remote_.at(name);
    return is_there(blob_of(file)) ? 0 : file.size;
  }

  std::vector<fs::path> fetch(const std::vector<std::string>& names) override {
    std::vector<fs::path> paths;
    std::vector<std::string> lacking;
    std::uint64_t bytes = 0;
    for (const std::string& name : names) {
      if (!has(name)) throw ModelUnavailable("{}: {} is not in the cache and cannot be downloaded.", id_, name);
      paths.push_back(snapshot() / name);
      if (is_there(paths.back())) continue;
      lacking.push_back(name);
      bytes += bytes_to_fetch(name);
    }
    if (bytes > 0 &&
        !std::ranges::all_of(lacking, [&](const std::string& name) { return remote_.at(name)->is_small(); })) {
      const std::string what = lacking.size() == 1 ? lacking.front() : counted(lacking.size(), "file");
      context_.say(fmt::format("Downloading {} of {} ({})", what, id_, byte_size(bytes)));
    }
    for (const std::string& name : lacking) add_to_cache(*remote_.at(name), snapshot() / name);
    return paths;
  }

 private:
  fs::path snapshot() const { return root_ / "snapshots" / commit_; }
  fs::path blob_of(const Download& file) const { return root_ / "blobs" / file.hash; }
  bool is_cached() const { return is_commit(commit_) && is_there(snapshot()); }

  void resolve(const std::string& revision) {
    const fs::path reference = root_ / "refs" / revision;
    std::ifstream(reference) >> commit_;
    if (hub_.offline) return;
    HubAnswer answer = ask_hub(context_, hub_, id_, revision, "config.json");
    if (answer.kind == Kind::no_file) answer = ask_hub(context_, hub_, id_, revision, adapter_config_file);
    has_answered_ = answer.kind != Kind::failed && answer.kind != Kind::not_found;
    if (answer.kind != Kind::found) return fall_back_to_cache(answer);
    if (answer.commit != commit_) note_if_possible(reference, answer.commit);
    commit_ = answer.commit;
  }

  // Once the hub has answered, the cache may hold only part of a model. To take a chat template for absent then would
  // silently audit a chat model as a base model.
  void fall_back_to_cache(const HubAnswer& answer) {
    if (has_answered_ || !is_cached()) throw ModelUnavailable("{}: {}", id_, answer.problem);
    context_.warn(fmt::format("{}: {} Using the copy in the cache.", id_, answer.problem));
    hub_.offline = true;
  }

  void add_to_cache(const Download& file, const fs::path& link) const {
    const FileLock lock(context_, hub_.cache / ".locks" / root_.filename() / (file.hash + ".lock"),
                        fmt::format("Waiting for another process that is downloading {}", id_));
    if (is_there(link)) return;
    const fs::path blob = blob_of(file);
    try {
      if (!is_there(blob)) download(context_, file, blob);
    } catch (const InputError& error) {
      throw ModelUnavailable("{}: {}", id_, error.what());
    }
    std::error_code error;
    fs::create_directories(link.parent_path(), error);
    fs::remove(link, error);
    fs::create_symlink(blob.lexically_relative(link.parent_path()), link, error);
    // Some file systems have no links.
    if (error) fs::rename(blob, link, error);
    if (error) throw_write_error(link, error.value());
  }

  Context context_;
  HubSettings hub_ = HubSettings::from_environment(context_);
  std::string id_;
  fs::path root_;
  std::string commit_;
  bool has_answered_ = false;
  // What the hub has said of files that the cache lacked.
  std::map<std::string, std::optional<Download>> remote_;
};

}  // namespace

std::unique_ptr<ModelFiles> open_model_snapshot(const Context& context, const std::string& id,
                                                const std::string& revision) {
  return std::make_unique<ModelSnapshot>(context, id, revision);
}

}  // namespace evenhand
