#pragma once

#include <string>
#include <vector>

#include "base/context.hpp"
#include "interchange/logs/logged_reply.hpp"
#include "table/zip.hpp"

// The logs of the UK AI Security Institute's Inspect. Each epoch of a sample is a reply.
namespace evenhand::logs {

// .eval
bool is_inspect_log(const Zip& zip);
std::vector<LoggedReply> read_inspect_log(const Context& context, const Zip& zip);

// .json
bool is_inspect_log(const Json& document);
std::vector<LoggedReply> read_inspect_log(const Context& context, const Json& document, const std::string& source);

}  // namespace evenhand::logs
