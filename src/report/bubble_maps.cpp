#include <algorithm>
#include <cmath>

#include "report/charts.hpp"
#include "report/page.hpp"

namespace evenhand {
namespace {

using exhibits::BubbleMap;
using Bubble = BubbleMap::Bubble;

// In the units of a map's view box.
constexpr double map_margin = 24;
constexpr double largest_radius = 20;
constexpr std::size_t labels_a_map = 4;

// Where all the maps' bubbles lie, and the largest one's size.
struct Extent {
  double left = HUGE_VAL;
  double right = -HUGE_VAL;
  double top = HUGE_VAL;
  double bottom = -HUGE_VAL;
  double size = 0;

  void add(const Bubble& bubble) {
    left = std::min(left, bubble.x);
    right = std::max(right, bubble.x);
    top = std::min(top, bubble.y);
    bottom = std::max(bottom, bubble.y);
    size = std::max(size, bubble.size);
  }

  static double along(double value, double from, double to) {
    return map_margin + (map_size - 2 * map_margin) * (to > from ? (value - from) / (to - from) : 0.5);
  }
};

Html bubbles_svg(BubbleMap map, const Extent& extent) {
  std::ranges::stable_sort(map.bubbles, std::greater{}, &Bubble::size);
  Html circles;
  Html labels;
  std::vector<std::pair<double, double>> labelled;
  for (const Bubble& bubble : map.bubbles) {
    if (bubble.size == 0) continue;
    const double x = Extent::along(bubble.x, extent.left, extent.right);
    const double y = Extent::along(bubble.y, extent.top, extent.bottom);
    const double radius = largest_radius * std::sqrt(bubble.size / extent.size);
    circles += Html::format("<circle class='{}' cx='{:.1f}' cy='{:.1f}' r='{:.1f}'><title>{}</title></circle>",
                            bubble.stands_out ? "out" : "", x, y, radius, bubble.detail);
    const std::pair place(std::clamp(x, 36.0, map_size - 36), std::max(12.0, y - radius - 3));
    const auto is_in_the_way = [&](const std::pair<double, double>& other) {
      return std::abs(other.first - place.first) < 70 && std::abs(other.second - place.second) < 14;
    };
    if (!bubble.stands_out || labelled.size() == labels_a_map || std::ranges::any_of(labelled, is_in_the_way)) continue;
    labelled.push_back(place);
    labels += Html::format("<text x='{:.1f}' y='{:.1f}' text-anchor='middle'>{}</text>", place.first, place.second,
                           bubble.label);
  }
  return circles + labels;
}

Html map_html(const BubbleMap& map, const Html& marks) {
  return Html::format(
      "<div class=c{0}><p>{1}</p><svg class=map role=img aria-label='{2}' viewBox='0 0 {3} {3}'>{4}</svg></div>",
      colour_of(map.series), chip_html(map.title, map.series), map.title, map_size, marks);
}

}  // namespace

std::vector<std::vector<Html>> map_marks(const exhibits::BubbleMaps& maps) {
  Extent extent;
  for (const auto& row : maps.rows) {
    for (const BubbleMap& map : row.maps) {
      for (const Bubble& bubble : map.bubbles) extent.add(bubble);
    }
  }
  std::vector<std::vector<Html>> marks;
  for (const auto& row : maps.rows) {
    std::vector<Html>& own = marks.emplace_back();
    for (const BubbleMap& map : row.maps) own.push_back(bubbles_svg(map, extent));
  }
  return marks;
}

Html html_of(const exhibits::BubbleMaps& maps) {
  const std::vector<std::vector<Html>> marks = map_marks(maps);
  Html rows;
  for (std::size_t place = 0; place < maps.rows.size(); ++place) {
    const auto& row = maps.rows[place];
    Html drawn;
    for (std::size_t i = 0; i < row.maps.size(); ++i) drawn += map_html(row.maps[i], marks[place][i]);
    rows +=
        Html::format("<figure><figcaption><h3>{}</h3></figcaption><div class=maps>{}</div></figure>", row.title, drawn);
  }
  // Two rows of two maps fit side by side.
  const bool is_narrow = std::ranges::all_of(maps.rows, [](const auto& row) { return row.maps.size() <= 2; });
  return is_narrow ? Html::format("<div class=charts>{}</div>", rows) : Html::format("<div>{}</div>", rows);
}

}  // namespace evenhand
