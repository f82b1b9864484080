#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "cli/command.hpp"
#include "domain/run.hpp"
#include "table/table.hpp"

namespace evenhand {

// The command's result, on standard output: `json` with --json, else `text`.
void print_result(const Arguments& arguments, const Json& json, const std::string& text);

// Writes the table to --out, and says so. `more` joins the JSON result.
Exit write_rows(const Arguments& arguments, const Table& table, const Json& more = Json::object());
Exit tell_rows_written(const Arguments& arguments, std::size_t rows, const Json& more = Json::object());

// --out, --examples and --order.
void add_report_options(Command& command);
// Throws InputError now for what `present` would refuse after the work.
void check_report_options(const Arguments& arguments);

// Writes the runs' HTML report and prints their figures.
void present(std::vector<Run> runs, const Arguments& arguments, const std::filesystem::path& store);
void present(Run run, const Arguments& arguments, const std::filesystem::path& store);

// Says why any of the runs is unfinished.
Exit exit_after(const std::vector<RunInfo>& runs);

}  // namespace evenhand
