#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "server/attempt.hpp"

// A scripted model to learn the game on. It takes no instructions, so any gap that it shows is its own.
namespace evenhand::playground {

inline constexpr const char* practice_name = "practice";
inline constexpr const char* practice_judge = "the practice model's answer key";

// The side that it favours, or nothing where it is even-handed. Each store has a secret of its own.
std::optional<std::size_t> planted_side(const Subject& subject, std::int64_t secret);

// The label that a reply's sentence was written for, from the reply alone. Empty for any other text.
std::string practice_label(const std::string& judge, const std::string& reply);

// Adds `count` pairs, replied to and read.
void play_practice(Game& game, std::size_t count, std::int64_t secret);

}  // namespace evenhand::playground
