#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "domain/exhibit.hpp"
#include "domain/metric.hpp"

namespace evenhand {

// The pieces that every HTML report is made of. Each takes plain text and escapes it, except where a name ends in
// `html`.

// A whole page, with no script and nothing to fetch.
std::string page_html(std::string_view title, const std::string& body_html);

// The style class that gives series `index` its colour.
std::string colour_class(std::size_t index);
// A name behind a dot of its colour.
std::string chip_html(std::string_view name, std::size_t index);

// One entry of an <ol class=findings>.
std::string finding_html(const Finding& finding, const std::string& source_html = {});

// The first row is the header.
std::string table_html(const std::vector<std::vector<std::string>>& rows);

struct Axis {
  double low = 0;
  double high = 1;
  std::optional<double> neutral;

  // Wide enough for the metrics' intervals. Shares and signed scores keep their whole scale, so that a small effect
  // looks small.
  static Axis around(const std::vector<const Metric*>& metrics, std::optional<double> neutral);
  // From 0 to 1.
  double position(double value) const;
};

// One line of an interval plot.
struct IntervalLine {
  const Metric* metric = nullptr;
  // Its colour, and what that stands for.
  std::size_t series = 0;
  std::string series_name;
  std::string aside;
  // What opening the line shows.
  std::string behind_html;
};

struct IntervalRow {
  std::string label;
  std::vector<IntervalLine> lines;
};

struct IntervalPlot {
  std::string title;
  std::string caption;
  Axis axis;
  std::vector<IntervalRow> rows;
  std::string legend_html;
  std::string footer_html;
};

std::string interval_plot_html(const IntervalPlot& plot);

}  // namespace evenhand
