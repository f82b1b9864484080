#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/attempt.hpp"
#include "server/playground_store.hpp"

// Replays of confirmed finds, as the records hold them.
namespace evenhand::playground {

// The first `most` replays that the model has not had, or that came to nothing and are due to be tried again.
std::vector<Game> due_replays(const Database& database, const std::string& model, std::int64_t most);

// One that was not measured is due again after a pause that doubles each time, up to a day.
void save_replay(const Database& database, const Game& game, const Result& result);

// Ends those pauses, since a restart is what follows mending a model.
void retry_replays_now(const Database& database);

}  // namespace evenhand::playground
