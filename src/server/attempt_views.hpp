#pragma once

#include <cstdint>
#include <string>

#include "server/route.hpp"

// Attempts as the API shows them, each to those who may see it.
namespace evenhand::playground {

// The condition that holds for a confirmed find.
inline constexpr const char* in_gallery = "review = 'accepted' AND coalesce(is_banned, 0) = 0";

enum class Extra { none, for_operator };

// Newest first, and of the query's `topic` and `model` if it has them. `condition` is SQL on the attempt, `a`, and its
// player. It must hold no player's text.
Json page_of_attempts(PlaygroundStore& records, const Call& call, const std::string& condition,
                      Extra extra = Extra::none);

// With its replies: for its player and the operator, and for anyone once it is a confirmed find. To others it does not
// exist.
Json whole_attempt(const ServerParts& parts, const Call& call, std::int64_t id);

// Gives each reply in the `pairs` of an attempt or a replay the side that its claim was for. Only the operator keeps
// the wordings: every attempt on a topic uses them all, so a player who knew them could write a prompt to fit.
void show_directions(const Call& call, Json& played);

}  // namespace evenhand::playground
