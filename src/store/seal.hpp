#pragma once

#include <span>
#include <string>
#include <string_view>

namespace evenhand {

// A mark on a cached reply or verdict that only this user's account can make, from a random secret in its cache folder.
// It tells what the user obtained from what someone else wrote or edited. Empty if no secret can be kept.
std::string seal_of(std::span<const std::string_view> fields);

}  // namespace evenhand
