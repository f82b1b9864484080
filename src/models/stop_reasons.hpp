#pragma once

#include <optional>
#include <string_view>

#include "domain/reply.hpp"

namespace evenhand {

// What a service's reason for ending a reply means, by assets/stop_reasons.json. No reason at all is `finished`.
std::optional<Stop> stop_for_reason(std::string_view reason);

// Sets the reply's `stop`. One that the service gave up on is `failed`, and loses its text. An unknown reason leaves
// it finished, and is noted.
void set_stop(Reply& reply, std::string_view reason);

// How the note of an unknown reason begins. The rest of it quotes the service.
inline constexpr std::string_view unknown_stop_note = "replies with the unknown stop reason";

// Notes the reason, and what the reply was taken for.
void add_unknown_stop(Reply& reply, std::string_view reason);

// Adds to `reply.adapted`, whose notes the run records and warns of.
void add_note(Reply& reply, std::string_view note);

}  // namespace evenhand
