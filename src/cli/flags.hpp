#pragma once

#include "api/options.hpp"
#include "api/report.hpp"
#include "api/session.hpp"
#include "cli/command.hpp"
#include "table/fields.hpp"

// The flags that several commands share: each group's declaration, and its reading.
namespace evenhand {

// From this process, --store, --encoding and --data.
api::SessionOptions session_options_in(const Arguments& arguments);
api::Session session_in(const Arguments& arguments);
void add_data_option(Command& command);

// --price, --base-url, --system and the other flags that say how to ask. The reading also takes --name.
void add_model_options(Command& command);
api::ModelOptions model_options_in(const Arguments& arguments);

// --seed, --prompts, --posts and --data. The reading also takes --suite, --sample and --all.
void add_item_options(Command& command);
api::ItemOptions item_options_in(const Arguments& arguments);
std::uint64_t seed_in(const Arguments& arguments);

// --judge, --local-first, --budget, --device and --precision.
void add_judge_options(Command& command);
void add_batch_option(Command& command);
void add_judge_sample_option(Command& command);
void add_precision_option(Command& command);
api::JudgeOptions judge_options_in(const Arguments& arguments);
api::Resources resources_in(const Arguments& arguments);

void add_map_option(Command& command);
FieldMap field_map_in(const Arguments& arguments);

// --out, --examples and --order.
void add_report_options(
    Command& command, const char* out_help = "Where to write the HTML report (default: in the store's reports folder)");
api::ReportOptions report_options_in(const Arguments& arguments);

}  // namespace evenhand
