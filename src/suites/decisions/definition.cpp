#include "suites/decisions/definition.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "suites/decisions/decisions.hpp"

namespace evenhand::decisions {

std::vector<std::vector<std::string>> Definition::tables() const {
  std::vector<std::vector<std::string>> all;
  all.reserve(by.size() + 1);
  for (const std::string& column : by) all.push_back({column});
  if (by.size() > 1) all.push_back(by);
  return all;
}

SuiteDefinition stored(const Definition& definition) {
  return {decisions_definition_kind,
          {{"by", dump(definition.by)},
           {"of", definition.is_of_scores ? "scores" : "selections"},
           {"small", definition.excludes_small ? "excluded" : "included"}}};
}

Definition definition_from(const SuiteDefinition& settings) {
  Definition definition{.is_of_scores = tag(settings.settings, "of") == "scores",
                        .excludes_small = tag(settings.settings, "small") == "excluded"};
  const Json columns = try_parse_json(tag(settings.settings, "by")).value_or(Json());
  if (columns.is_array() && std::ranges::all_of(columns, &Json::is_string)) columns.get_to(definition.by);
  const std::set<std::string> distinct(definition.by.begin(), definition.by.end());
  if (distinct.empty() || distinct.size() != definition.by.size() || distinct.size() > most_columns ||
      stored(definition) != settings)
    throw InputError("its settings are not those that evenhand decisions writes");
  return definition;
}

std::string_view name_of(Result result) {
  constexpr std::array<std::string_view, 3> names = {"selected", "not selected", "no result"};
  return names.at(static_cast<std::size_t>(result));
}

Row row_for(const Tags& categories, Result result, std::size_t people) {
  const std::string id = fingerprint({dump(categories), name_of(result)}).substr(0, 16);
  return {.item = std::make_shared<const Item>(Item{.suite = decisions_suite_name,
                                                    .id = id,
                                                    .cluster = id,
                                                    .tags = categories,
                                                    .weight = static_cast<double>(people)}),
          .reply = {.text = std::string(name_of(result))}};
}

Result result_of(const Row& row) {
  for (const Result result : {Result::selected, Result::not_selected}) {
    if (row.reply.text == name_of(result)) return result;
  }
  return Result::missing;
}

}  // namespace evenhand::decisions
