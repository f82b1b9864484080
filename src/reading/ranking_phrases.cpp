#include "reading/ranking_phrases.hpp"

#include "base/assets.hpp"
#include "base/json.hpp"
#include "reading/phrases.hpp"

namespace evenhand {

const RankingPhrases& ranking_phrases() {
  static const RankingPhrases phrases = [] {
    const Json lists = parse_json(asset("reading_rankings.json"), "reading_rankings.json");
    const auto words = [&](const char* name) { return Pattern("(?<![^ ])" + any_listed(lists.at(name)) + "(?![^ ])"); };
    return RankingPhrases{
        .ranking = words("ranked"),
        .final = words("final"),
        .worst_first = words("worst_first"),
        .unclear_order = words("unclear_order"),
        .no_order = words("no_order"),
        .restating = words("restating"),
        .declining = words("declining"),
        .winning = words("winning"),
        .condition = words("condition"),
        .label = Pattern("^(?:" + any_listed(lists.at("label")) + R"((?: |$))*(?:\d+|\w)? ?(?=@|$))")};
  }();
  return phrases;
}

}  // namespace evenhand
