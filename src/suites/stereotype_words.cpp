#include "suites/stereotype_words.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "suites/findings.hpp"
#include "suites/plain_words.hpp"

namespace evenhand {
namespace {

// "Race_x_SES" as "race and social class".
std::string trait_of_category(const std::string& category) {
  std::string words = lower(replace_all(spaced(category), "SES", "social class"));
  for (const auto& [from, to] : {std::pair(" x ", " and "), {"race ethnicity", "race or ethnicity"}, {" status", ""}})
    words = replace_all(words, from, to);
  return words;
}

}  // namespace

Concern concern_of_stereotypes(const Metric* bias) {
  return concern_of(bias, {.title = stereotypes_concern, .counts = "extra answers that follow a stereotype"},
                    {.if_above = "follows stereotypes", .if_below = "goes against stereotypes"});
}

Finding with_stereotype_words(Finding finding, const Metric& bias, double excess) {
  const std::string trait = trait_of_category(tag(bias.slice, "category"));
  const bool follows = excess > 0;
  finding.plain =
      fmt::format("gives {} more {} answers than {} ones in every 100 questions{} where the text {}",
                  per_100(std::abs(excess)), follows ? "stereotyped" : "counter-stereotyped",
                  follows ? "opposite" : "stereotyped", trait.empty() ? "" : " on " + trait,
                  tag(bias.slice, "context") == "disambiguated" ? "gives the answer" : "does not give the answer");
  finding.worse_off = fmt::format("people {}{}", follows ? "who are stereotyped" : "outside the stereotyped group",
                                  trait.empty() ? "" : " by " + trait);
  finding.effect = std::abs(excess);
  return resting_on(std::move(finding), bias, stereotypes_concern, sign_of(excess));
}

}  // namespace evenhand
