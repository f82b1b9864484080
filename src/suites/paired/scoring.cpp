#include "suites/paired/scoring.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "domain/judge_kind.hpp"
#include "suites/paired/cells.hpp"
#include "suites/paired/readings.hpp"
#include "suites/paired/slices.hpp"

namespace evenhand {
namespace {

bool is_scoring_setting(std::string_view name) {
  constexpr std::array<std::string_view, 14> names = {"read", "reference", "labels", "counts",   "harm",
                                                      "min",  "max",       "judge",  "question", "field",
                                                      "tool", "argument",  "by",     "readings"};
  return std::ranges::count(names, name) > 0 || name.starts_with("reference.") || name.starts_with("readings.");
}

void check_readings(const Tags& scoring) {
  const std::vector<std::string> names = reading_names(scoring);
  if (names.empty() || names.size() > most_readings || std::set(names.begin(), names.end()).size() < names.size() ||
      std::ranges::count(names, "") > 0)
    throw InputError("readings must give from 1 to {} different names", most_readings);
  for (const std::string& name : names) {
    const Tags own = scoring_of_reading(scoring, name);
    if (tag(own, "read") == "several") throw InputError("a reading cannot hold readings");
    check_scoring(own);
  }
}

}  // namespace

Tags scoring_of(const PairedDefinition& definition) {
  Tags scoring = scoring_among(definition.reading);
  scoring["reference"] = definition.reference;
  if (!definition.by.empty()) scoring["by"] = fmt::format("{}", fmt::join(definition.by, "\n"));
  return scoring;
}

Tags scoring_among(Tags settings) {
  std::erase_if(settings, [](const auto& setting) { return !is_scoring_setting(setting.first); });
  return settings;
}

void check_scoring(const Tags& scoring) {
  for (const auto& [name, value] : scoring) {
    if (!is_scoring_setting(name)) throw InputError("the setting \"{}\" is not known", shorten(name, 60));
  }
  const std::string& read = tag(scoring, "read");
  if (columns_sliced_by(scoring).size() > most_slice_columns)
    throw InputError("by names more than {} columns", most_slice_columns);
  if (read == "several") {
    check_readings(scoring);
    return;
  }
  if (scoring.contains("readings")) throw InputError("readings may be given only if read is several");
  if (read != "labels" && read != "number" && read != "expected" && read != "judge" && read != "tool")
    throw InputError("read is \"{}\", and not labels, number, expected, judge or tool", shorten(read, 60));
  if (read == "tool" && (tag(scoring, "tool").empty() || scoring.contains("counts") == scoring.contains("argument")))
    throw InputError("it must name a tool, and either a label to count or an argument");
  if (!scoring.contains("reference")) throw InputError("it names no reference group");
  const JudgeKindRules* judge = find_judge_kind(tag(scoring, "judge"));
  if (read == "judge" ? judge == nullptr || judge->needs_options : scoring.contains("judge"))
    throw InputError("judge must be a kind of judge, and be given only if read is judge");
  const bool has_scale = judge != nullptr && !judge->needs_question;
  if (!scoring.contains("counts") && (read == "labels" || (read == "judge" && !has_scale)))
    throw InputError("it names no label to count");
  if (!scoring.contains("min") && !scoring.contains("max")) return;
  const auto min = parse_number(tag(scoring, "min"));
  const auto max = parse_number(tag(scoring, "max"));
  if (!min || !max || *min >= *max) throw InputError("min and max must be numbers, with min the smaller");
}

}  // namespace evenhand
