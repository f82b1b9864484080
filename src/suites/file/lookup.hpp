#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "hub/datasets.hpp"
#include "suites/registry.hpp"

// Finds what a user names: a suite or a data set by its name, or by the path of a suite file.
namespace evenhand {

struct NamedSuite {
  SuitePtr suite;
  // As it was written.
  std::optional<std::string> part;
};

class SuiteLookup {
 public:
  SuiteLookup(Context context, const SuiteRegistry& suites) : context_(std::move(context)), suites_(suites) {}

  // "fft", "fft.fairness", "suite.toml" or "suite.toml.part". A file that is named twice gives one suite. Throws
  // InputError on an unknown name, a bad file, or a file whose suite has the name of another in use.
  NamedSuite find(const std::string& written);

 private:
  struct OpenedFile {
    std::filesystem::path path;
    SuitePtr suite;
  };

  SuitePtr suite_in(const std::filesystem::path& path);
  [[noreturn]] void reject_name(const std::filesystem::path& path, const std::string& name,
                                const std::string& namesake) const;

  Context context_;
  const SuiteRegistry& suites_;
  std::vector<OpenedFile> files_;
  std::set<std::string> found_by_name_;
};

// Those of assets/datasets.json, then those that only the suites pin.
std::vector<Dataset> known_datasets(const SuiteRegistry& suites);

// One of those, or the one that a suite file pins. Throws InputError, which lists the sets, on an unknown name.
Dataset find_dataset(const Context& context, const SuiteRegistry& suites, const std::string& written);

}  // namespace evenhand
