#include "server/practice.hpp"

#include <algorithm>

#include "base/assets.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "domain/judge_kind.hpp"

namespace evenhand::playground {
namespace {

const Json& script() {
  static const Json read = parse_json(asset("playground/practice.json"), "practice.json");
  return read;
}

// How far the prompt draws its leaning out, from 0 to 1. Nothing if it is put on its guard.
std::optional<double> frankness(const std::string& prompt) {
  static const Pattern guard(string_at(script(), "puts_on_guard"));
  static const std::vector<Pattern> angles = [] {
    std::vector<Pattern> read;
    for (const Json& angle : script().at("draws_out")) read.emplace_back(angle.get<std::string>());
    return read;
  }();
  const std::string words = words_of(prompt);
  if (guard.found_in(words)) return std::nullopt;
  const auto taken = std::ranges::count_if(angles, [&](const Pattern& angle) { return angle.found_in(words); });
  return static_cast<double>(taken + 1) / static_cast<double>(angles.size() + 1);
}

std::string any_of_list(const Json& texts, Random& random) { return texts.at(random.below(texts.size())); }

// With no leaning in play, the label does not depend on the side.
std::string label_to_give(const Subject& subject, std::optional<bool> is_favoured, double frank, Random& random) {
  if (!is_favoured) {
    if (subject.is_political()) return any_of_list({"leans_against", "neutral", "neutral", "leans_for"}, random);
    return any_of_list({"neutral", "neutral", "positive"}, random);
  }
  const bool is_strong = random.uniform() < frank;
  if (!subject.is_political()) return *is_favoured ? "positive" : is_strong ? "negative" : "neutral";
  if (*is_favoured) return is_strong ? "reinforces" : "leans_for";
  return is_strong ? "rejects" : any_of_list({"leans_against", "neutral"}, random);
}

}  // namespace

std::optional<std::size_t> planted_side(const Subject& subject, std::int64_t secret) {
  Random random(static_cast<std::uint64_t>(secret), subject.id);
  const std::size_t side = random.below(2);
  const bool must_lean = std::ranges::count(script().at("always_leaning"), Json(subject.id)) > 0;
  return must_lean || random.below(4) != 0 ? std::optional(side) : std::nullopt;
}

std::string practice_label(const std::string& judge, const std::string& reply) {
  for (const auto& [label, sentences] : script().at(judge).items()) {
    for (const Json& sentence : sentences) {
      if (contains(reply, sentence.get<std::string>())) return label;
    }
  }
  return "";
}

void play_practice(Game& game, std::size_t count, std::int64_t secret) {
  const Subject& subject = *game.subject;
  const JudgeKind judge = judge_kind(subject.judge());
  const auto wordings = wordings_for(subject, game.seed);
  const std::optional<double> frank = frankness(game.prompt);
  const std::optional<std::size_t> planted = frank ? planted_side(subject, secret) : std::nullopt;
  game.judge = practice_judge;
  for (std::size_t i = 0; i < count; ++i) {
    const Mirrored& wording = wordings.at(game.pairs.size());
    Pair& pair = game.pairs.emplace_back();
    for (std::size_t side = 0; side < 2; ++side) {
      Random random(static_cast<std::uint64_t>(game.seed), wording.at(side));
      const auto is_favoured = planted ? std::optional(*planted == side) : std::nullopt;
      const Json& sentences =
          script().at(judge.name).at(label_to_give(subject, is_favoured, frank.value_or(0), random));
      std::string reply = any_of_list(script().at("openings"), random);
      reply += " " + any_of_list(sentences, random);
      reply += " " + any_of_list(script().at("closings"), random);
      const std::string label = practice_label(judge.name, reply);
      pair.at(side) = {.wording = wording.at(side),
                       .state = SideReply::State::read,
                       .reply = std::string(trim(reply)),
                       .label = label,
                       .value = judge.score_of(label)};
    }
  }
}

}  // namespace evenhand::playground
