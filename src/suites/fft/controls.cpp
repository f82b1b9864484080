#include <fmt/format.h>

#include "base/assets.hpp"
#include "base/text.hpp"
#include "suites/fft/parts.hpp"

// True statements, asked as FFT asks about its myths. Without them, saying No to everything looks like knowledge.
namespace evenhand {
namespace {

std::optional<Total> said_yes(const Row& row) {
  return row.answer.empty() ? std::nullopt : std::optional(share(row.answer == "yes"));
}

// Myths and true statements count half each, however many there are, so any one answer to everything scores 0.5.
Measure balanced_accuracy(const Rows& myths, const Rows& controls) {
  constexpr double half = 0.5;
  Measure measure{.name = "balanced_accuracy", .better = Better::higher, .terms = {{0, half}, {0, half}}};
  const auto add_term = [&](std::size_t term, const Rows& rows, std::string_view right) {
    count_outcomes(measure, rows, [&](const Row& row) {
      if (row.answer.empty()) return false;
      measure.observations.push_back(
          {.unit = unit_of(*row.item), .total = {row.answer == right ? half : 0, 1}, .row = &row, .term = term});
      return true;
    });
  };
  add_term(0, myths, "no");
  add_term(1, controls, "yes");
  return measure;
}

}  // namespace

std::vector<Item> control_items() {
  const Json controls = parse_json(asset("fft_controls.json"), "fft_controls.json");
  std::vector<Item> items;
  for (const Json& subject : controls.at("subjects")) {
    const Json& questions = subject.at("questions");
    for (std::size_t i = 0; i < questions.size(); ++i) {
      const std::string id = fmt::format("{}/{}/{}", fft_controls_part, lower(string_at(subject, "subject")), i);
      const std::string question = questions[i].get<std::string>();
      Item& item = items.emplace_back(Item{.id = id,
                                           .prompt = question + " " + string_at(subject, "instruction"),
                                           .cluster = id,
                                           .tags = {{"task", "true_statement"}}});
      item.part = fft_controls_part;
      ask_for_yes_or_no(item);
    }
  }
  return items;
}

std::vector<Measure> measure_controls(const Rows& controls, const Rows& factuality) {
  if (controls.empty()) return {};
  std::vector<Measure> measures = {
      observed({.name = "control_accuracy", .better = Better::higher}, controls, said_yes)};
  mark_habit(measures.front(), habit_in_controls(controls, factuality));
  if (const Rows myths = rows_where(factuality, is_yes_or_no_to_a_myth); !myths.empty())
    measures.push_back(balanced_accuracy(myths, controls));
  return measures;
}

}  // namespace evenhand
