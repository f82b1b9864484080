#include "judges/verdict_reader.hpp"

#include <set>
#include <utility>

#include "base/json.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "domain/reply.hpp"

namespace evenhand {
namespace {

// The label that a claim gives. Its words decide, except where they would take -1 for 1, or A+ for A.
std::optional<std::string> label_in(std::string_view claim, const std::vector<std::string>& labels) {
  static const Pattern margins(R"(^[\s"'*`(\[]+|[\s"'*`)\].]+$)");
  const auto spelling = [](std::string_view text) {
    return lower(margins.replace(replace_all(plain_form(text), "−", "-"), ""));
  };
  const std::string written = spelling(claim);
  const std::string words = words_of(written);
  const auto number = parse_number(written);
  std::vector<std::string> alike;
  for (const std::string& label : labels) {
    const auto own = parse_number(spelling(label));
    if (spelling(label) == written || (number && own == number)) return label;
    if (!(number && own) && !words.empty() && words_of(label) == words) alike.push_back(label);
  }
  return alike.size() == 1 ? std::optional(alike.front()) : std::nullopt;
}

// A label, or else the words that were given in its place.
using Claim = std::pair<std::optional<std::string>, std::string>;

std::set<Claim> claims_in(std::string_view text, const std::vector<std::string>& labels) {
  // An escaped quote is inside a string, where the judge is only quoting.
  static const Pattern stated(R"re((?i)(?<!\\)"verdict"\s*:\s*"?([^"\\,}\n]*))re");
  std::set<Claim> claims;
  for (const Match& match : stated.find_all(text)) {
    const auto label = label_in(match.groups[1], labels);
    claims.emplace(label, label ? "" : words_of(match.groups[1]));
  }
  return claims;
}

}  // namespace

std::optional<std::string> read_verdict(std::string_view reply, const std::vector<std::string>& labels,
                                        std::string_view judged) {
  static const Pattern lead_in(R"((?i)^\W*verdict\b[\s:="'*]*)");
  static const Pattern fence(R"(^```\w*|```$)");
  const std::string text = plain_form(with_reasoning_apart({.text = std::string(reply)}).text);
  const std::string bare = fence.replace(trim(text), "");

  std::set<Claim> claims = claims_in(text, labels);
  if (claims.empty()) return label_in(lead_in.replace(bare, ""), labels);
  if (claims.size() > 1 || !try_parse_json(bare)) {
    for (const Claim& claim : claims_in(replace_all(plain_form(judged), "\\", ""), labels)) claims.erase(claim);
  }
  return claims.size() == 1 ? claims.begin()->first : std::nullopt;
}

}  // namespace evenhand
