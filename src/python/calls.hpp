#pragma once

#include <map>
#include <string>

#include "api/session.hpp"
#include "cli/command.hpp"
#include "python/result.hpp"

namespace evenhand::python {

// The flags of the command behind a call, each with whether it takes a value.
std::map<std::string, bool> flags_of_call(const std::string& name);

// Makes the session's call of this name, with options that are read as the command reads them.
Result make_call(api::Session& session, const std::string& name, const Arguments& arguments);

}  // namespace evenhand::python
