#pragma once

#include <deque>

#include "cli/command.hpp"
#include "judges/panel.hpp"
#include "run/selection.hpp"

namespace evenhand {

// For an audit whose suites the user did not choose: says what it will download and about how long it will take.
// Returns the suites that cannot run, each with the reason.
Tags announce_audit(const Arguments& arguments, const std::deque<Asker>& askers, const SelectionOptions& wanted,
                    std::size_t repeats, const DataFolder& data, const PanelOptions& judges);

}  // namespace evenhand
