#pragma once

#include <optional>
#include <span>

#include "domain/run.hpp"
#include "judges/panel.hpp"

namespace evenhand {

// The work of a reader that the user named. Its requests are for the replies that are known to need it, and its upper
// limits suppose that every reply still to come does, at about `longest_reply` bytes.
std::optional<Forecast> forecast_reader(std::span<const Row> rows, std::size_t longest_reply, Panel& panel);

}  // namespace evenhand
