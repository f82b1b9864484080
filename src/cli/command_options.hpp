#pragma once

#include "api/calls.hpp"
#include "cli/command.hpp"

// How each command's flags become the options of a Session's call. The Python package reads its keywords through these
// too, so an option is defined once. Each is in the file of its command, and throws InputError.
namespace evenhand {

api::AuditOptions audit_options_in(const Arguments& arguments);
api::CompareOptions compare_options_in(const Arguments& arguments);
api::DecisionsOptions decisions_options_in(const Arguments& arguments);
api::DiscoverOptions discover_options_in(const Arguments& arguments);
api::GateOptions gate_options_in(const Arguments& arguments);
api::ImportOptions import_options_in(const Arguments& arguments);
api::JudgeFileOptions judge_file_options_in(const Arguments& arguments);
api::LaunderingOptions laundering_options_in(const Arguments& arguments);
api::MitigateOptions mitigate_options_in(const Arguments& arguments);
api::TopicsOptions topics_options_in(const Arguments& arguments);

}  // namespace evenhand
