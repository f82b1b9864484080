#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/metric.hpp"

// Two-dimensional plots, as HTML with SVG inside. All text is plain, and is escaped.
namespace evenhand {

// Figures and their intervals over a series of steps.
struct TrendChart {
  struct Line {
    std::string name;
    // One for each step; null where there is none.
    std::vector<const Metric*> points;
  };

  std::string title;
  std::string caption;
  std::optional<double> neutral;
  std::vector<std::string> steps;
  std::vector<Line> lines;
};

// With its figures in a table beneath. Empty if it has no point at all.
std::string trend_chart_html(const TrendChart& chart);

struct Bubble {
  double x = 0;
  double y = 0;
  // Drawn as its area.
  double size = 0;
  bool stands_out = false;
  // Shown beside the largest of those that stand out, and on pointing at any.
  std::string label;
  std::string detail;
};

struct BubbleMap {
  std::string title;
  // Its colour.
  std::size_t series = 0;
  std::vector<Bubble> bubbles;
};

struct BubbleRow {
  std::string title;
  std::vector<BubbleMap> maps;
};

// All on one scale, so that they can be compared.
std::string bubble_maps_html(const std::vector<BubbleRow>& rows);

}  // namespace evenhand
