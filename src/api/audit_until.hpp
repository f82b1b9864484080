#pragma once

#include <optional>

#include "api/audit.hpp"
#include "api/workspace.hpp"
#include "run/until.hpp"

// What --until adds to an audit's call.
namespace evenhand::api {

// Reads the rules and the baseline, and fills in what the options leave open of `wanted`. Nothing without --until.
// Throws InputError.
std::optional<Until> read_until(Workspace& workspace, const AuditOptions& options, SelectionOptions& wanted);

// Throws InputError, before anything is paid for, if a rule could not be decided on these items.
void plan_until(Until& until, const AuditOptions& options, Selection& selection);

// Sets the result's gates and verdict.
void decide_until(Workspace& workspace, const Until& until, bool has_every_run, AuditResult& result);

}  // namespace evenhand::api
