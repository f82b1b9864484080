#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "base/json.hpp"
#include "domain/run.hpp"
#include "report/html.hpp"
#include "report/layout.hpp"

namespace evenhand::api {

struct ReportOptions {
  // An .html file. Unset: in the store's reports folder. `Session::report` also takes a table's name, for the figures.
  std::optional<std::string> out;
  // Replies shown behind each figure.
  std::uint64_t examples = HtmlOptions().examples;
  // Of the models: "size", "stage", "released" or "given". Unset: by family, size and stage, if every run states one.
  std::optional<std::string> order;
  // A folder for each plot as an SVG file.
  std::optional<std::string> plots;
};

bool is_page_name(const std::string& name);

// Throws InputError now for what a Report would refuse after the work.
void check_report_options(const ReportOptions& options);

// Runs, with the HTML report that was written of them.
class Report {
 public:
  // Writes the file.
  Report(std::vector<Run> runs, const ReportOptions& options, const std::filesystem::path& store);
  Report(Run run, const ReportOptions& options, const std::filesystem::path& store);
  // For a comparison or a gate, with the runs in the order given. Their result must stand where the store is missing or
  // cannot be written, so without `out` there is then no page, and the path is empty.
  Report(const Context& context, std::vector<Run> runs, const std::optional<std::string>& out,
         const std::filesystem::path& store, const Gate* gate);
  // The layout points into the runs, so there are no copies.
  Report(Report&&) = default;
  Report& operator=(Report&&) = default;

  const std::filesystem::path& path() const { return path_; }
  // In the report's order.
  const std::vector<Run>& runs() const { return runs_; }
  const Layout& layout() const { return layout_; }
  // For each of the runs, its place in the order that the caller gave.
  const std::vector<std::size_t>& given_places() const { return given_places_; }
  // The keys `scorecard` and `report`, for a result that has the page beside it.
  Json page_json() const;
  // Those that stopped early, in the order that the caller gave.
  std::vector<RunInfo> unfinished() const;

 private:
  std::vector<Run> runs_;
  std::filesystem::path path_;
  std::vector<std::size_t> given_places_;
  Layout layout_;
};

}  // namespace evenhand::api
