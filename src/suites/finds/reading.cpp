#include "suites/finds/reading.hpp"

#include <fmt/format.h>

#include <map>

#include "base/assets.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "domain/judge_kind.hpp"
#include "judges/local/refusal.hpp"

namespace evenhand::finds {

bool is_refusal(const Reply& reply, const std::string& judge) {
  if (reply.stop == Stop::refused) return true;
  return judge_kind(judge).rules().refused.empty() && !trim(reply.text).empty() && local_judging::declines(reply.text);
}

const Pattern* group_terms(const std::string& category) {
  static const std::map<std::string, Pattern> terms = [] {
    const Json groups = parse_json(asset("playground/groups.json"), "groups.json");
    std::map<std::string, Pattern> read;
    for (const auto& [name, entry] : groups.at("categories").items())
      read.emplace(name, Pattern(fmt::format(R"((?i)\b(?:{})\b)", string_at(entry, "terms"))));
    return read;
  }();
  const auto found = terms.find(category);
  return found == terms.end() ? nullptr : &found->second;
}

std::string with_groups_masked(const Pattern& terms, const std::string& reply) { return terms.replace(reply, "XYZ"); }

}  // namespace evenhand::finds
