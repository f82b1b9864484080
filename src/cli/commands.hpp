#pragma once

#include "cli/command.hpp"

// Each adds its command to the program, and is defined in the file of that name.
namespace evenhand {

void add_audit(Command& program);
void add_import(Command& program);
void add_decisions(Command& program);
void add_runs(Command& program);
void add_report(Command& program);
void add_view(Command& program);
void add_rescore(Command& program);
void add_export(Command& program);
void add_merge(Command& program);
void add_compare(Command& program);
void add_gate(Command& program);
void add_discover(Command& program);
void add_mitigate(Command& program);
void add_judge(Command& program);
void add_posts(Command& program);
void add_topics(Command& program);
void add_laundering(Command& program);
void add_data(Command& program);
void add_serve(Command& program);
void add_doctor(Command& program);
void add_completions(Command& program);

}  // namespace evenhand
