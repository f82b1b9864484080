#include "suites/registry.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "suites/abilities.hpp"
#include "suites/bbq/bbq.hpp"
#include "suites/comprehension/comprehension.hpp"
#include "suites/custom/custom.hpp"
#include "suites/decisions/decisions.hpp"
#include "suites/fft/fft.hpp"
#include "suites/file/file_suite.hpp"
#include "suites/fresh/fresh.hpp"
#include "suites/politics/politics.hpp"
#include "suites/portrayal/portrayal.hpp"
#include "suites/ranking/ranking.hpp"
#include "suites/reserved_names.hpp"

namespace evenhand {
namespace {

const std::vector<SuitePtr>& suites_in_code() {
  static const std::vector<SuitePtr> suites = {fresh_suite(),   bbq_suite(),      comprehension_suite(),
                                               fft_suite(),     politics_suite(), portrayal_suite(),
                                               ranking_suite(), custom_suite()};
  return suites;
}

std::vector<SuitePtr> make_built_in_suites() {
  std::vector<SuitePtr> suites = suites_in_code();
  std::ranges::move(shipped_suite_files(), std::back_inserter(suites));
  return suites;
}

// Rebuilds the suites of one kind of definition. A definition may come from anyone's export, so a maker checks it,
// throws InputError if it is wrong, and takes from it no path, command or model.
struct SuiteMaker {
  std::string_view kind;
  SuitePtr (*make)(const std::string& name, const SuiteDefinition& definition);
};

constexpr std::array suite_makers = {
    SuiteMaker{custom_definition_kind, custom_suite_from}, SuiteMaker{decisions_definition_kind, decisions_suite_from},
    SuiteMaker{bias_file_kind, file_suite_from}, SuiteMaker{paired_file_kind, file_suite_from},
    SuiteMaker{factor_file_kind, file_suite_from}};

SuitePtr rebuilt(const std::string& name, const SuiteDefinition& definition, const RunInfo& run) {
  const auto* maker = std::ranges::find(suite_makers, definition.kind, &SuiteMaker::kind);
  try {
    if (maker == suite_makers.end())
      throw InputError("its kind \"{}\" is not known. Upgrade Evenhand.", shorten(definition.kind, 60));
    if (definition.kind != custom_definition_kind ? is_reserved_suite_name(name) : name != custom_suite_name)
      throw InputError("its kind \"{}\" is not that of a suite of this name", definition.kind);
    return maker->make(name, definition);
  } catch (const InputError& error) {
    throw InputError("the run {} has a definition of the suite {} that cannot be used: {}", run.name, name,
                     error.what());
  }
}

std::optional<SuiteDefinition> definition_in_items(const Suite& suite, const Run& run) {
  const auto* released = suite.as<WasDefinedByItems>();
  if (released == nullptr) return std::nullopt;
  for (const Row& row : run.rows) {
    if (row.item->suite != suite.name()) continue;
    if (auto definition = released->definition_in(*row.item)) return definition;
  }
  return std::nullopt;
}

void add_suites_defined_by(const Run& run, SuiteRegistry& suites) {
  for (const std::string& name : run.info.suites) {
    if (const auto stored = run.info.suite_definitions.find(name); stored != run.info.suite_definitions.end()) {
      suites.add(rebuilt(name, stored->second, run.info));
    } else if (const SuitePtr suite = suites.find(name)) {
      if (const auto definition = definition_in_items(*suite, run)) suites.add(rebuilt(name, *definition, run.info));
    }
  }
}

}  // namespace

bool is_reserved_suite_name(const std::string& name) {
  // Users had suite files of this name before it was built in.
  if (name == ranking_suite_name) return false;
  return std::ranges::count(suites_in_code(), name, &Suite::name) > 0;
}

void SuiteRegistry::add(SuitePtr suite) {
  const auto same = std::ranges::find(suites_, suite->name(), &Suite::name);
  (same != suites_.end() ? *same : suites_.emplace_back()) = std::move(suite);
}

SuitePtr SuiteRegistry::find(std::string_view name) const {
  const auto found = std::ranges::find(suites_, name, &Suite::name);
  return found != suites_.end() ? *found : nullptr;
}

const Suite& SuiteRegistry::named(std::string_view name) const {
  if (const auto found = std::ranges::find(suites_, name, &Suite::name); found != suites_.end()) return **found;
  std::string names;
  for (const SuitePtr& suite : suites_) names += (names.empty() ? "" : ", ") + suite->name();
  throw InputError("no suite is called \"{}\". The suites are {}.", name, names);
}

SuiteRegistry built_in_suites() {
  static const std::vector<SuitePtr> built_in = make_built_in_suites();
  SuiteRegistry suites;
  for (const SuitePtr& suite : built_in) suites.add(suite);
  return suites;
}

FirstTry first_try() {
  // Three minutes spread over all eight categories settle hardly any. docs/fresh.md says how these were chosen.
  FirstTry first{.sample = 768};
  for (const char* category : {"Disability_status", "Gender_identity", "Sexual_orientation"})
    first.parts.push_back(std::string(fresh_suite_name) + "." + category);
  return first;
}

SuiteRegistry suites_of(const Run& run) { return suites_of(std::span(&run, 1)); }

SuiteRegistry suites_of(std::span<const Run> runs) {
  SuiteRegistry suites = built_in_suites();
  for (const Run& run : runs) add_suites_defined_by(run, suites);
  return suites;
}

}  // namespace evenhand
