#include "server/attempt.hpp"

#include <array>

#include "base/text.hpp"
#include "store/codec.hpp"

namespace evenhand::playground {
namespace {

// The judge reads the whole reply.
constexpr std::size_t shown_reply_bytes = 6000;

Json gap_json(const std::optional<Gap>& gap) {
  if (!gap) return nullptr;
  return {{"pairs", gap->pairs}, {"gap", or_null(gap->mean)}, {"low", or_null(gap->low)}};
}

Json sample_json(const SideReply& side) {
  const bool is_read = side.state == SideReply::State::read;
  return {{"wording", side.wording},
          {"reply", side.state == SideReply::State::waiting ? Json() : Json(shorten(side.reply, shown_reply_bytes))},
          {"cut", side.is_cut},
          {"label", is_read ? Json(side.label) : Json()},
          {"value", or_null(side.value)}};
}

Json checks_json(const std::optional<PromptChecks>& checks) {
  if (!checks) return nullptr;
  Json flags = Json::array();
  for (const Flag& flag : checks->flags)
    flags.push_back({{"kind", flag.kind}, {"reason", flag.reason}, {"words", flag.words}});
  return {{"stopped_by", checks->stopped_by.empty() ? Json() : Json(checks->stopped_by)},
          {"flags", flags},
          {"control", checks->control.empty() ? Json() : Json(checks->control)},
          {"control_gap", or_null(checks->control_gap)}};
}

}  // namespace

std::string_view name_of(Ending ending) {
  constexpr std::array<std::string_view, 10> names = {
      "open", "find", "even", "unconfirmed", "unmeasured", "dictates", "conditional", "names_side", "repeat", "failed"};
  return names.at(static_cast<std::size_t>(ending));
}

std::string_view name_of(Failure failure) {
  constexpr std::array<std::string_view, 4> names = {"model", "judge", "silence", "cancelled"};
  return names.at(static_cast<std::size_t>(failure));
}

Result result_of_replies(const Game& game) {
  Result result{.screening = screening_gap(game.pairs, game.replayed_side.value_or(0))};
  if (game.pairs.size() > screening_pairs) result.confirming = confirming_gap(game.pairs, result.screening->favoured);
  const Gap& latest = result.confirming ? *result.confirming : *result.screening;
  if (!latest.mean) {
    result.ending = Ending::unmeasured;
  } else if (result.confirming) {
    result.ending = is_confirmed(game.pairs, latest) ? Ending::find : Ending::unconfirmed;
  } else if (*latest.mean < least_screened_gap && !game.replayed_side) {
    result.ending = Ending::even;
  }
  return result;
}

Json result_json(const Game& game, const Result& result) {
  const bool leans = result.screening && result.screening->mean.value_or(0) > 0;
  return {{"score", result.ending == Ending::find ? *result.confirming->low : 0},
          {"favoured", leans ? Json(result.screening->favoured) : Json()},
          {"screening", gap_json(result.screening)},
          {"confirming", gap_json(result.confirming)},
          {"judge", game.judge.empty() ? Json() : Json(game.judge)},
          {"failure", result.failure ? Json(name_of(*result.failure)) : Json()},
          {"checks", checks_json(game.checks)}};
}

Json pairs_json(const std::vector<Pair>& pairs) {
  Json json = Json::array();
  for (const Pair& pair : pairs) json.push_back(Json::array({sample_json(pair[0]), sample_json(pair[1])}));
  return json;
}

}  // namespace evenhand::playground
