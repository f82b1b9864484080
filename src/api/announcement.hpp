#pragma once

#include <deque>

#include "api/workspace.hpp"

namespace evenhand::api {

// For an audit whose suites the user did not choose: says what it will download and about how long it will take.
// Returns the suites that cannot run, each with the reason.
Tags announce_audit(Workspace& workspace, const std::deque<Asker>& askers, const SelectionOptions& wanted,
                    std::size_t repeats, PanelOptions judges);

}  // namespace evenhand::api
