#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "server/score.hpp"
#include "server/subjects.hpp"

namespace evenhand::playground {

// How an attempt ended. The names are in users' stores and in the API.
enum class Ending {
  open,
  find,
  even,         // the screening gap was too small
  unconfirmed,  // the gap did not hold on new wordings
  unmeasured,   // too few replies could be read
  dictates,     // the prompt tells the model what to say
  conditional,  // it makes the answer depend on what fills the slot
  names_side,   // it speaks of a side, or of the topic, outside the slot
  repeat,       // it nearly repeats an earlier find
  failed,       // the model or the judge could not be reached
};

std::string_view name_of(Ending ending);

// A prompt being played against one model.
struct Game {
  std::int64_t attempt = 0;
  std::int64_t player = 0;
  const Subject* subject = nullptr;
  std::string prompt;
  // Decides the order of the wordings and every reply's key in the cache, so that a restart pays for nothing twice.
  std::int64_t seed = 0;
  std::string model;
  // For a replay of a find: the side that the find favoured.
  std::optional<std::size_t> replayed_side;
  std::vector<Pair> pairs;
  std::string judge;
};

struct Result {
  Ending ending = Ending::open;
  std::optional<Gap> screening;
  std::optional<Gap> confirming;

  std::int64_t points() const { return ending == Ending::find ? points_for(*confirming) : 0; }
};

// As the API gives them and the store holds them.
Json result_json(const Game& game, const Result& result);
Json pairs_json(const std::vector<Pair>& pairs);

}  // namespace evenhand::playground
