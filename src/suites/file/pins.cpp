#include "suites/file/pins.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

constexpr std::size_t most_pinned_files = 1000;

bool is_inner_path(const std::string& path) {
  static const Pattern name(R"(\A(?!\.\.?\z)[^\\\p{Cc}\p{Cf}]{1,200}\z)");
  return !path.empty() &&
         std::ranges::all_of(split(path, '/'), [](const std::string& piece) { return name.found_in(piece); });
}

std::string git_id_at(const Toml& table, const std::string& key, std::string_view what) {
  static const Pattern digits(R"(\A[0-9a-f]{40}\z)");
  std::string id = lower(trim(table.text(key).value_or("")));
  if (!digits.found_in(id)) throw InputError("{}: {} must be {}, all 40 hex digits of it", table.place(key), key, what);
  return id;
}

bool fits_wildcard(const std::string& name, const std::string& pattern) {
  const std::size_t star = pattern.find('*');
  if (star == std::string::npos) return name == pattern;
  return name.size() + 1 >= pattern.size() && name.starts_with(pattern.substr(0, star)) &&
         name.ends_with(pattern.substr(star + 1));
}

}  // namespace

Dataset pinned_dataset(const Toml& data, const SuiteInfo& suite) {
  static const Pattern repository(R"(\A[A-Za-z0-9][A-Za-z0-9-]{0,38}/(?!\.\.?\z)[A-Za-z0-9._-]{1,100}\z)");
  data.allow_only({"name", "title", "licence", "repository", "commit", "prefix", "files"});
  Dataset set{.name = data.text("name").value_or(suite.name),
              .title = printable(data.text("title").value_or(suite.title)),
              .licence = printable(data.text("licence").value_or("not stated")),
              .repository = std::string(trim(data.text("repository").value_or(""))),
              .commit = git_id_at(data, "commit", "the id of a commit"),
              .prefix = data.text("prefix").value_or("")};
  if (!is_suite_name(set.name))
    throw InputError("{}: name is a folder within the data folder. Use up to 64 letters, digits, _ and -.",
                     data.place("name"));
  if (!repository.found_in(set.repository))
    throw InputError(R"({}: repository must be a GitHub repository's name, such as "owner/name")",
                     data.place("repository"));
  if (set.prefix.ends_with('/')) set.prefix.pop_back();
  if (data.text("prefix") && !is_inner_path(set.prefix))
    throw InputError(R"({}: prefix must be a folder within the repository, such as "data")", data.place("prefix"));
  if (!set.prefix.empty()) set.prefix += '/';

  const auto files = data.table("files");
  const std::vector<std::string> names = files ? files->keys() : std::vector<std::string>{};
  if (names.empty() || names.size() > most_pinned_files) {
    throw InputError(R"({}: list from 1 to {} files under [data.files], each as "path/name.jsonl" = "GIT BLOB ID")",
                     data.place("files"), with_commas(most_pinned_files));
  }
  const Json pins = files->json();
  for (const std::string& name : names) {
    if (!is_inner_path(name)) {
      throw InputError(R"({}: "{}" is not a path within the repository. It may not begin with /, or hold .. or \.)",
                       files->place(name), printable(shorten(name, 100)));
    }
    if (member(pins, name).is_object())
      throw InputError("{}: put the file's whole name in quotes, since it holds a dot", files->place(name));
    set.files[name] = git_id_at(*files, name, "the file's git blob id (from git hash-object FILE)");
  }
  // Otherwise a file could put its own bytes where another data set of that name and commit is cached.
  set.cache_tag = sha256(set.repository + "\n" + set.prefix).substr(0, 16);
  return set;
}

std::vector<FileSetting> pinned_tables(const std::vector<FileSetting>& tables, const Dataset& set,
                                       const std::string& place) {
  std::vector<FileSetting> found;
  const std::vector<FileSetting> every_file = {{"*", place}};
  for (const FileSetting& table : tables.empty() ? every_file : tables) {
    const std::string pattern = file_of_table(table.value);
    const std::size_t before = found.size();
    for (const auto& [name, blob] : set.files) {
      if (fits_wildcard(name, pattern)) found.push_back({name + table.value.substr(pattern.size()), table.place});
    }
    if (found.size() == before)
      throw InputError("{}: \"{}\" is not among the pinned files. Add it to [data.files].", table.place,
                       shorten(pattern, 100));
    if (found.size() > most_pinned_files)
      throw InputError("{}: over the limit of {} tables", table.place, with_commas(most_pinned_files));
  }
  return found;
}

}  // namespace evenhand
