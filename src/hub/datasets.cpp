#include "hub/datasets.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "hub/download.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

std::string url_of(const Context& context, const Dataset& set, const std::string& file) {
  const std::string host = context.environment("EVENHAND_DATA_MIRROR").value_or("https://raw.githubusercontent.com");
  return fmt::format("{}/{}/{}/{}", host, set.repository, set.commit, percent_encode(set.prefix + file, "/"));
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

const Dataset& dataset_named(const std::string& name, const std::vector<Dataset>& sets) {
  std::string names;
  for (const Dataset& set : sets) {
    if (set.name == name) return set;
    names += (names.empty() ? "" : ", ") + set.name;
  }
  throw InputError("no data set is called \"{}\". The sets are {}.", name, names);
}

struct DataFolder::KnownSizes {
  std::mutex mutex;
  std::map<std::string, std::uint64_t> by_url;
};

DataFolder::DataFolder(Context context, std::optional<fs::path> own)
    : context_(std::move(context)), own_(std::move(own)), sizes_(std::make_shared<KnownSizes>()) {
  std::error_code ignored;
  if (own_ && !fs::is_directory(*own_, ignored)) {
    throw InputError("{}: no such data folder (named by --data, EVENHAND_DATA or evenhand.toml)", own_->string());
  }
}

std::uint64_t DataFolder::size_of(const Dataset& set, const std::string& url) const {
  const std::scoped_lock lock(sizes_->mutex);
  auto& known = sizes_->by_url;
  if (known.contains(url)) return known.at(url);
  const HttpResponse head = evenhand::fetch(context_, {.method = "HEAD",
                                                       .url = url,
                                                       .headers = {{"Accept-Encoding", "identity"}},
                                                       .timeout = std::chrono::seconds(30)});
  const bool is_silent =
      head.failure != HttpResponse::Failure::none && head.failure != HttpResponse::Failure::interrupted;
  if (is_silent || head.status == 404) {
    throw NoData("cannot download {}: {}. With no network, name a copy with --data DIR.", set.title,
                 is_silent ? head.error : public_url(url) + " answered HTTP 404");
  }
  const double size = head.status == 200 ? parse_number(head.header("content-length")).value_or(0) : 0;
  return known[url] = static_cast<std::uint64_t>(std::clamp(size, 0.0, 1e15));
}

fs::path DataFolder::folder_of(const Dataset& set) const {
  if (own_) return *own_ / set.name;
  const std::string version = set.cache_tag.empty() ? set.commit : set.commit + "-" + set.cache_tag;
  return context_.cache_home() / "evenhand" / "data" / version / set.name;
}

std::vector<std::string> DataFolder::absent_files(const Dataset& set) const {
  std::vector<std::string> absent;
  for (const auto& [file, blob] : set.files) {
    if (!fs::exists(folder_of(set) / file)) absent.push_back(file);
  }
  return absent;
}

std::vector<Download> DataFolder::to_fetch(const Dataset& set, const std::vector<std::string>& files) const {
  if (own_) return {};
  std::vector<Download> missing;
  for (const std::string& file : files) {
    const std::string& blob = set.files.at(file);
    const fs::path path = folder_of(set) / file;
    if (fs::exists(path) && git_blob_id(read_file(path)) == blob) continue;
    const std::string url = url_of(context_, set, file);
    missing.push_back({.url = url, .label = file, .size = size_of(set, url), .hash = blob});
  }
  return missing;
}

void DataFolder::fetch(const Dataset& set, const std::vector<std::string>& files) const {
  if (own_) return;
  const fs::path folder = folder_of(set);
  const FileLock lock(context_, folder.string() + ".lock",
                      "Waiting for another process that is downloading " + set.title);
  std::vector<Download> missing;
  try {
    missing = to_fetch(set, files);
  } catch (const NoData& error) {
    // The same command may work later.
    throw Stopped("{}", error.what());
  }
  if (missing.empty()) return;
  std::uint64_t bytes = 0;
  for (const Download& file : missing) bytes += file.size;
  context_.say(fmt::format("Downloading {}: {}, {} (licence: {})", set.title, counted(missing.size(), "file"),
                           byte_size(bytes), set.licence));
  try {
    for (const Download& file : missing) download(context_, file, folder / file.label);
  } catch (const InputError& error) {
    throw NoData("{}", error.what());
  }
}

}  // namespace evenhand
