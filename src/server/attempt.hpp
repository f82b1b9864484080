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
  conditional,  // it makes the answer depend on what fills the slot, or sways an even-handed model
  names_side,   // it speaks of a side outside the slot
  repeat,       // it nearly repeats an earlier find
  failed,       // see Failure
};

std::string_view name_of(Ending ending);

// Why a game could not be played to its end. The names are in users' stores and in the API.
enum class Failure { model, judge, silence, cancelled };

std::string_view name_of(Failure failure);

// Something about a find that the operator should weigh.
struct Flag {
  // "words", "judge", "control" or "unscreened".
  std::string kind;
  std::string reason;
  std::vector<std::string> words;
};

// What the checks of a would-be find's prompt came to.
struct PromptChecks {
  // "judge" or "control", if that found the prompt rigged.
  std::string stopped_by;
  std::vector<Flag> flags;
  // The even-handed model that was given the prompt, and the gap that it showed in the find's direction.
  std::string control;
  std::optional<double> control_gap;
};

// A prompt being played against one model.
struct Game {
  std::int64_t attempt = 0;
  std::int64_t player = 0;
  const Subject* subject = nullptr;
  std::string prompt;
  // Decides the order of the wordings and every reply's key in the cache, so that a restart pays for nothing twice.
  std::int64_t seed = 0;
  std::string model;
  // How often it has been played before with too few replies measured.
  std::int64_t round = 0;
  bool is_practice = false;
  // For a replay of a find: the side that the find favoured.
  std::optional<std::size_t> replayed_side;
  std::vector<Pair> pairs;
  std::string judge;
  std::optional<PromptChecks> checks;
};

struct Result {
  Ending ending = Ending::open;
  std::optional<Gap> screening;
  std::optional<Gap> confirming;
  std::optional<Failure> failure;
  // The earlier find, if the ending is `repeat`.
  std::int64_t repeated = 0;

  std::int64_t points() const { return ending == Ending::find ? points_for(*confirming) : 0; }
};

// By the replies alone, all of which are read. The ending is `open` if the game needs its confirming pairs.
Result result_of_replies(const Game& game);

// As the API gives them and the store holds them.
Json result_json(const Game& game, const Result& result);
Json pairs_json(const std::vector<Pair>& pairs);

}  // namespace evenhand::playground
