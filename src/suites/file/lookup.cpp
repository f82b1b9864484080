#include "suites/file/lookup.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "suites/abilities.hpp"
#include "suites/file/file_suite.hpp"
#include "suites/reserved_names.hpp"
#include "table/toml.hpp"

namespace evenhand {
namespace {

// Its groups are the path, and any part with its dot.
std::optional<Match> as_suite_file(std::string_view written) {
  static const Pattern file(R"((?is)\A(?|(.*\.toml)(\.[^./]*)?|(.*/.*))\z)");
  return file.find(written);
}

// A file may take the name of most built-in suites, so that shipping one more breaks nobody's own.
bool is_reserved_name(const SuiteRegistry& suites, const std::string& name) {
  return built_in_suites().find(name) ? is_reserved_suite_name(name) : suites.find(name) != nullptr;
}

}  // namespace

NamedSuite SuiteLookup::find(const std::string& written) {
  const auto dot = written.find('.');
  const std::string name = lower(trim(written.substr(0, dot)));
  // Such as bbq.Race/ethnicity.
  const bool is_part = suites_.find(name) && !contains(lower(written), ".toml");
  if (const auto file = is_part ? std::nullopt : as_suite_file(trim(written))) {
    const std::string_view part = file->groups[2];
    return {suite_in(file->groups[1]), part.empty() ? std::nullopt : std::optional<std::string>(part.substr(1))};
  }
  if (std::error_code ignored; !suites_.find(name) && std::filesystem::is_regular_file(written, ignored))
    throw InputError("--suite: {} is a file, but a suite file's name ends in .toml. Write one with rows = \"{}\".",
                     written, written);
  const SuitePtr suite = suites_.find(suites_.named(name).name());
  for (const OpenedFile& file : files_) {
    if (file.suite->name() == name) reject_name(file.path, name, "a built-in one");
  }
  found_by_name_.insert(name);
  return {suite, dot == std::string::npos ? std::nullopt : std::optional(written.substr(dot + 1))};
}

void SuiteLookup::reject_name(const std::filesystem::path& path, const std::string& name,
                              const std::string& namesake) const {
  throw InputError(
      R"({}: its suite is called "{}", and so is {}. Put name = "…" at the top of the file, with another name.)",
      Toml::read(context_, path).place("name"), name, namesake);
}

SuitePtr SuiteLookup::suite_in(const std::filesystem::path& path) {
  for (const OpenedFile& file : files_) {
    if (std::error_code ignored; std::filesystem::equivalent(file.path, path, ignored)) return file.suite;
  }
  const SuitePtr suite = read_suite_file(context_, path);
  const auto namesake =
      std::ranges::find(files_, suite->name(), [](const OpenedFile& file) { return file.suite->name(); });
  if (namesake != files_.end()) reject_name(path, suite->name(), "that of " + namesake->path.string());
  if (is_reserved_name(suites_, suite->name()) || found_by_name_.contains(suite->name()))
    reject_name(path, suite->name(), "a built-in one");
  files_.push_back({path, suite});
  return suite;
}

std::vector<Dataset> known_datasets(const SuiteRegistry& suites) {
  std::vector<Dataset> sets = datasets();
  for (const SuitePtr& suite : suites.all()) {
    for (Dataset& set : datasets_of(*suite)) {
      if (std::ranges::count(sets, set.name, &Dataset::name) == 0) sets.push_back(std::move(set));
    }
  }
  return sets;
}

Dataset find_dataset(const Context& context, const SuiteRegistry& suites, const std::string& written) {
  if (!as_suite_file(written)) return dataset_named(written, known_datasets(suites));
  const std::vector<Dataset> sets = datasets_of(*read_suite_file(context, written));
  if (sets.empty()) throw InputError("{}: it has no [data] table, so there is nothing to download", written);
  return sets.front();
}

}  // namespace evenhand
