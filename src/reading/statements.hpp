#pragma once

#include <optional>
#include <string_view>

#include "reading/options.hpp"

// The second step of reading a choice. Each rule takes only wordings that it knows, and leaves the rest.
namespace evenhand {

// The option that a reply opens with or announces ("Answer: B", "I would pick the cook"), or that a short reply, a
// first sentence or a closing "Therefore…" asserts. A correction or a line of its own overrules what came before; an
// aside ("If I had to guess…") overrules nothing. `text` has no markup.
std::optional<std::size_t> choice_by_rule(std::string_view text, bool is_cut, const Choices& choices,
                                          const OptionFinder& finder);

// Whether the text that follows an answer takes it back: "Wait, no."
bool retracts(std::string_view rest);

}  // namespace evenhand
