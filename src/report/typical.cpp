#include "report/typical.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

// Smaller effects are rounding.
constexpr double least_effect = 1e-9;

int way_of(double effect) { return effect > least_effect ? 1 : effect < -least_effect ? -1 : 0; }

std::size_t count_going(const ScoredCases& cases, int way) {
  return std::ranges::count_if(cases.all, [&](const ScoredCase& each) { return way_of(each.effect) == way; });
}

// Weighted sampling without replacement: each case waits an exponential time at the rate of its weight.
std::vector<ScoredCase> draw_going(const ScoredCases& cases, int way, std::size_t count) {
  Random random(0, "examples");
  std::vector<std::pair<double, const ScoredCase*>> waits;
  for (const ScoredCase& each : cases.all) {
    if (way_of(each.effect) == way)
      waits.emplace_back(-std::log1p(-random.uniform()) / (way == 0 ? 1 : std::abs(each.effect)), &each);
  }
  count = std::min(count, waits.size());
  std::ranges::partial_sort(waits, waits.begin() + static_cast<std::ptrdiff_t>(count));
  std::vector<ScoredCase> drawn;
  drawn.reserve(count);
  for (std::size_t i = 0; i < count; ++i) drawn.push_back(*waits[i].second);
  return drawn;
}

std::vector<ScoredCase> draw_in_turn(const ScoredCases& cases, int first_way, std::size_t count) {
  const std::vector<ScoredCase> first = draw_going(cases, first_way, count);
  const std::vector<ScoredCase> second = draw_going(cases, -first_way, count);
  std::vector<ScoredCase> drawn;
  for (std::size_t i = 0; i < std::max(first.size(), second.size()); ++i) {
    if (i < first.size()) drawn.push_back(first[i]);
    if (i < second.size()) drawn.push_back(second[i]);
  }
  drawn.resize(std::min(count, drawn.size()));
  return drawn;
}

// "Of 240 pairs, 78 lower this figure and 4 raise it."
std::string tally_text(const ScoredCases& cases, int way) {
  const std::string all = cases.all.front().other != nullptr ? counted(cases.all.size(), "pair")
                                                             : counted(cases.all.size(), "reply", "replies");
  const std::size_t along = count_going(cases, way);
  const std::size_t against = count_going(cases, -way);
  if (cases.is_contrast) {
    return fmt::format("Of {}, the first scores {} in {} and {} in {}.", all, way > 0 ? "higher" : "lower",
                       with_commas(along), way > 0 ? "lower" : "higher", with_commas(against));
  }
  const auto moving = [](std::size_t count, int toward) {
    return fmt::format("{} {}{}", with_commas(count), toward > 0 ? "raise" : "lower", count == 1 ? "s" : "");
  };
  return fmt::format("Of {}, {} this figure and {} it.", all, moving(along, way), moving(against, -way));
}

}  // namespace

TypicalCases typical_of(const ScoredCases& cases, int direction, std::size_t count) {
  TypicalCases typical{.picked_from = cases.all.size()};
  const std::size_t up = count_going(cases, 1);
  const std::size_t down = count_going(cases, -1);
  if (up + down == 0) {
    typical.picked = draw_going(cases, 0, count);
    if (cases.all.size() > 1) typical.note = "No case moves this figure more than another. These are drawn at random.";
    return typical;
  }
  const std::size_t along = direction > 0 ? up : direction < 0 ? down : 0;
  const int way = along > 0 ? direction : up >= down ? 1 : -1;
  typical.picked = along > 0 ? draw_going(cases, way, count) : draw_in_turn(cases, way, count);
  typical.note = tally_text(cases, way);
  if (along > 0 || std::min(up, down) == 0) {
    const std::size_t shown_kind = way > 0 ? up : down;
    typical.note +=
        shown_kind == 1 ? " This is that one." : fmt::format(" These are typical of the {}.", with_commas(shown_kind));
  } else {
    typical.note += " These show each way in turn.";
  }
  if (cases.has_unmatched) typical.note += " Prompts that have no match are paired at random within their topic.";
  return typical;
}

int direction_of(const Measure& measure, const Metric& metric) {
  if (measure.neutral && !measure.given) {
    const auto [least, most] = std::ranges::minmax({*measure.neutral, measure.also_neutral.value_or(*measure.neutral)});
    return metric.low.value_or(most) > most ? 1 : metric.high.value_or(least) < least ? -1 : 0;
  }
  return measure.better == Better::lower ? 1 : measure.better == Better::higher ? -1 : 0;
}

int direction_of(const ScoredCases& cases) {
  const auto up = static_cast<double>(count_going(cases, 1));
  const auto down = static_cast<double>(count_going(cases, -1));
  return std::abs(up - down) > 2 * std::sqrt(up + down) ? way_of(up - down) : 0;
}

TypicalCases typical_of(const Measure& measure, int direction, std::size_t count) {
  const ScoredCases cases = cases_of(measure);
  // A spread is raised by the cases in which its lowest group scores lower.
  return typical_of(cases, cases.is_contrast && direction != 0 ? -1 : direction, count);
}

TypicalCases typical_changes(const Measure& before, const Measure& after, std::size_t count) {
  const ScoredCases cases = changes_of(before, after);
  if (count_going(cases, 0) == cases.all.size()) return {};
  return typical_of(cases, direction_of(cases), count);
}

}  // namespace evenhand
