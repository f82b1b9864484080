#pragma once

#include <string>
#include <vector>

#include "analysis/rules.hpp"
#include "api/report.hpp"
#include "base/json.hpp"
#include "cli/command.hpp"

namespace evenhand {

// The command's result, on standard output: `json` with --json, else `text`.
void print_result(const Arguments& arguments, const Json& json, const std::string& text);

// Says that the rows were written to --out. `more` joins the JSON result.
void print_rows_written(const Arguments& arguments, std::size_t rows, const Json& more = Json::object());

// The runs' figures, and where their report is. `more` joins the JSON result, and `after` ends the text.
void print_report(const Arguments& arguments, const api::Report& report, const Json& more = Json::object(),
                  const std::string& after = "");

Exit exit_for(Decision decision);

// Says why each of these runs is unfinished. With none, the command is done.
Exit exit_after(const std::vector<RunInfo>& unfinished);

}  // namespace evenhand
