#pragma once

#include <functional>
#include <span>
#include <string>

#include "ask/asker.hpp"
#include "base/context.hpp"
#include "domain/run.hpp"

// A vendor may ignore `temperature`, so its noise can pass for bias. Asking a few prompts again tells the two apart.
namespace evenhand {

// Gives a `repeat`, not yet judged, to the rows of a scored run that their suites choose. Unless it `may_ask`, it takes
// only what the cache holds, so that an audit which needs nothing else stays free. The result's replies are moved
// from. `options_for` gives the options for asking some rows in their order.
Answers add_repeats(const Context& context, Run& run, Asker& asker, bool may_ask,
                    const std::function<AskOptions(std::span<const Row>)>& options_for);

}  // namespace evenhand
