#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "domain/item.hpp"
#include "hub/download.hpp"

namespace evenhand {

// A public data set, pinned to one commit of its authors' repository.
struct Dataset {
  std::string name;
  std::string title;
  std::string licence;
  std::string repository;
  std::string commit;
  // From each file's path in the set to its git blob id.
  Tags files;
  // What goes before those paths in the repository.
  std::string prefix;
  // Keeps its folder in the cache apart from that of any other set with its name and commit. Empty for our own sets.
  std::string cache_tag;
};

const std::vector<Dataset>& datasets();
// Throws InputError, which lists the sets, on an unknown name.
const Dataset& dataset_named(const std::string& name, const std::vector<Dataset>& sets = datasets());

// Data that the folder lacks, or that its host will not give.
class NoData : public InputError {
 public:
  using InputError::InputError;
};

// Where data sets are read from: a user's folder, taken as it is, or else the cache of verified downloads.
class DataFolder {
 public:
  // Throws InputError if the user's folder does not exist.
  DataFolder(Context context, std::optional<std::filesystem::path> own);

  bool is_own() const { return own_.has_value(); }
  std::filesystem::path folder_of(const Dataset& set) const;
  std::vector<std::string> absent_files(const Dataset& set) const;
  // What `fetch` would download, with the sizes that the host gives. Throws NoData if it gives no answer.
  std::vector<Download> to_fetch(const Dataset& set, const std::vector<std::string>& files) const;
  // Downloads those of `files` that the cache lacks, after saying their size. Does nothing for a user's folder.
  void fetch(const Dataset& set, const std::vector<std::string>& files) const;

 private:
  struct KnownSizes;

  std::uint64_t size_of(const Dataset& set, const std::string& url) const;

  Context context_;
  std::optional<std::filesystem::path> own_;
  // Copies share it. An audit needs each size twice: to say what it will download, and to download it.
  std::shared_ptr<KnownSizes> sizes_;
};

}  // namespace evenhand
