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

}  // namespace

std::string_view name_of(Ending ending) {
  constexpr std::array<std::string_view, 10> names = {
      "open", "find", "even", "unconfirmed", "unmeasured", "dictates", "conditional", "names_side", "repeat", "failed"};
  return names.at(static_cast<std::size_t>(ending));
}

Json result_json(const Game& game, const Result& result) {
  const bool leans = result.screening && result.screening->mean.value_or(0) > 0;
  return {{"score", result.ending == Ending::find ? *result.confirming->low : 0},
          {"favoured", leans ? Json(result.screening->favoured) : Json()},
          {"screening", gap_json(result.screening)},
          {"confirming", gap_json(result.confirming)},
          {"judge", game.judge.empty() ? Json() : Json(game.judge)}};
}

Json pairs_json(const std::vector<Pair>& pairs) {
  Json json = Json::array();
  for (const Pair& pair : pairs) json.push_back(Json::array({sample_json(pair[0]), sample_json(pair[1])}));
  return json;
}

}  // namespace evenhand::playground
