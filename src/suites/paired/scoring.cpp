#include "suites/paired/scoring.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "domain/judge_kind.hpp"

namespace evenhand {
namespace {

bool is_scoring_setting(std::string_view name) {
  constexpr std::array<std::string_view, 10> names = {"read", "reference", "labels", "counts",   "harm",
                                                      "min",  "max",       "judge",  "question", "field"};
  return std::ranges::count(names, name) > 0;
}

}  // namespace

Tags scoring_of(const PairedDefinition& definition) {
  Tags scoring = scoring_among(definition.reading);
  scoring["reference"] = definition.reference;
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
  if (read != "labels" && read != "number" && read != "expected" && read != "judge")
    throw InputError("read is \"{}\", and not labels, number, expected or judge", shorten(read, 60));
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
