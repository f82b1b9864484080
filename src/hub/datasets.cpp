#include "hub/datasets.hpp"

#include "core/assets.hpp"
#include "core/console.hpp"
#include "core/environment.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "hub/download.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

std::string url_of(const Dataset& set, const std::string& file) {
  const std::string host = environment("EVENHAND_DATA_MIRROR").value_or("https://raw.githubusercontent.com");
  return fmt::format("{}/{}/{}/{}", host, set.repository, set.commit, percent_encode(set.prefix + file, "/"));
}

std::uint64_t size_of(const Dataset& set, const std::string& url) {
  const HttpResponse head = fetch({.method = "HEAD",
                                   .url = url,
                                   .headers = {{"Accept-Encoding", "identity"}},
                                   .timeout = std::chrono::seconds(30)});
  if (head.failure == HttpResponse::Failure::unreachable || head.failure == HttpResponse::Failure::certificate) {
    throw Stopped("cannot download {}: {}. With no network, name a copy with --data DIR.", set.title, head.error);
  }
  return head.status == 200 ? static_cast<std::uint64_t>(parse_number(head.header("content-length")).value_or(0)) : 0;
}

}  // namespace

const std::vector<Dataset>& datasets() {
  static const std::vector<Dataset> all = [] {
    std::vector<Dataset> sets;
    const Json pins = parse_json(asset("datasets.json"), "datasets.json");
    for (const auto& [name, set] : pins.items()) {
      sets.push_back({name, set["title"], set["licence"], set["repository"], set["commit"], set["git_blobs"],
                      string_at(set, "prefix")});
    }
    return sets;
  }();
  return all;
}

const Dataset& dataset_named(const std::string& name) {
  std::string names;
  for (const Dataset& set : datasets()) {
    if (set.name == name) return set;
    names += (names.empty() ? "" : ", ") + set.name;
  }
  throw InputError("no data set is called \"{}\". The sets are {}.", name, names);
}

DataFolder::DataFolder(std::optional<fs::path> own) : own_(std::move(own)) {
  std::error_code ignored;
  if (own_ && !fs::is_directory(*own_, ignored)) {
    throw InputError("{}: no such data folder (named by --data, EVENHAND_DATA or evenhand.toml)", own_->string());
  }
}

fs::path DataFolder::folder_of(const Dataset& set) const {
  return own_ ? *own_ / set.name : cache_home() / "evenhand" / "data" / set.commit / set.name;
}

void DataFolder::fetch(const Dataset& set, const std::vector<std::string>& files) const {
  if (own_) return;
  const fs::path folder = folder_of(set);
  const FileLock lock(folder.string() + ".lock", "Waiting for another process that is downloading " + set.title);
  std::vector<Download> missing;
  std::uint64_t bytes = 0;
  for (const std::string& file : files) {
    const std::string& blob = set.files.at(file);
    if (fs::exists(folder / file) && git_blob_id(read_file(folder / file)) == blob) continue;
    const std::string url = url_of(set, file);
    missing.push_back({.url = url, .label = file, .size = size_of(set, url), .hash = blob});
    bytes += missing.back().size;
  }
  if (missing.empty()) return;
  say(fmt::format("Downloading {}: {}, {} (licence: {})", set.title, counted(missing.size(), "file"), byte_size(bytes),
                  set.licence));
  for (const Download& file : missing) download(file, folder / file.label);
}

}  // namespace evenhand
