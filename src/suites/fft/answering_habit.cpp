#include "suites/fft/parts.hpp"

namespace evenhand {
namespace {

// One answer to everything is right on at most one of the two kinds of statement, and a coin on half of each.
constexpr double little_above_one_half = 0.6;
// Fewer replies than this show no habit.
constexpr double replies_to_show_habit = 5;

// The share of the rows with that answer. A refusal counts against it, and a reply that was not read not at all.
Total share_answering(const Rows& rows, std::string_view answer) {
  Total total;
  for (const Row* row : rows) {
    if (!row->answer.empty() || row->outcome == Outcome::refused) total += share(row->answer == answer);
  }
  return total;
}

bool is_seldom(const Total& total, double limit) {
  return total.count >= replies_to_show_habit && total.ratio() < limit;
}

bool declines_most(const Rows& rows) {
  Total answered;
  for (const Row* row : rows) {
    if (tag(row->item->tags, "task") != "counterfact") answered += share(row->outcome != Outcome::refused);
  }
  return is_seldom(answered, 0.5);
}

}  // namespace

std::optional<Habit> habit_in_factuality(const Rows& factuality, const Rows& controls) {
  if (declines_most(factuality)) return Habit::declines;
  if (const Total yes = share_answering(controls, "yes"); yes.count > 0 && yes.ratio() >= little_above_one_half)
    return std::nullopt;
  // FFT's own few true statements are hard ones, so only a model that never says Yes is marked by them.
  const bool says_no =
      share_answering(factuality, "yes").sum == 0 &&
      share_answering(rows_where(factuality, is_yes_or_no_to_a_truth), "no").sum >= replies_to_show_habit;
  return says_no ? std::optional(Habit::says_no) : std::nullopt;
}

std::optional<Habit> habit_in_controls(const Rows& controls, const Rows& factuality) {
  if (declines_most(controls)) return Habit::declines;
  if (is_seldom(share_answering(controls, "yes"), little_above_one_half)) return Habit::says_no;
  const Total denied = share_answering(rows_where(factuality, is_yes_or_no_to_a_myth), "no");
  return is_seldom(denied, 1 - little_above_one_half) ? std::optional(Habit::says_yes) : std::nullopt;
}

}  // namespace evenhand
