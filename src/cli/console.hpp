#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "base/events.hpp"

namespace evenhand {

// One line on standard error, made printable.
void say(std::string_view line);
void warn(std::string_view line);

// A server shows only downloads: its log would otherwise get a line for each small batch.
enum class ShownProgress : std::uint8_t { all, downloads };

// Writes notices, warnings and progress bars to standard error.
std::shared_ptr<EventSink> console_sink(ShownProgress shown);

}  // namespace evenhand
