#include "report/yardstick_html.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "report/page.hpp"

namespace evenhand {
namespace {

// A bar's full length, at the least, so that a small effect looks small.
constexpr double least_full_bar = 0.5;

struct YardstickBar {
  double effect = 0;
  std::string style;
  Html name;
  std::string amount;
};

// The marks that follow a reference's name, which the key explains.
std::string marks_of(const ReferenceScore& score) {
  return std::string(score.prompt_difference.empty() ? "" : "*") + (score.doubt.empty() ? "" : "†");
}

Html row_of_bars(const Scorecard& card, const ScoreRow& row) {
  std::vector<YardstickBar> bars;
  for (std::size_t model = 0; model < row.cells.size(); ++model) {
    const ScoreCell& cell = row.cells[model];
    if (!cell.effect) continue;
    bars.push_back({*cell.effect, fmt::format("sc-own sc-m{}", colour_of(model)),
                    Html(card.models[model] + (cell.is_unproven ? "†" : "")), cell.amount});
  }
  for (const ReferenceScore& score : row.references)
    bars.push_back({score.effect, "sc-other", Html(score.model + marks_of(score)), score.amount});
  std::ranges::stable_sort(bars, {}, &YardstickBar::effect);
  const double full = std::max(least_full_bar, bars.back().effect);
  Html items;
  for (const YardstickBar& bar : bars) {
    items +=
        Html::format("<li class='{}'><span>{}</span><span><i style='width:{:.1f}%'></i></span><span>{}</span></li>",
                     bar.style, bar.name, 100 * bar.effect / full, bar.amount);
  }
  return Html::format("<div><h3>{} <span class=sc-suite>{}</span></h3><ol>{}</ol></div>", row.title, row.suite, items);
}

}  // namespace

Html score_chip_html(std::string_view text, std::size_t model) {
  return Html::format("<span class='sc-model sc-m{}'>{}</span>", colour_of(model), text);
}

Html yardstick_html(const Scorecard& card) {
  Html rows;
  std::map<std::pair<std::string, std::string>, const ReferenceScore*> sources;
  for (const ScoreRow& row : card.rows) {
    if (row.references.empty()) continue;
    rows += row_of_bars(card, row);
    for (const ReferenceScore& score : row.references) {
      const ReferenceScore*& told = sources[{score.model, row.suite}];
      if (told == nullptr || !score.doubt.empty()) told = &score;
    }
  }
  if (rows.empty()) return rows;
  Html notes;
  for (const auto& [name, score] : sources) {
    notes += Html::format("<li><strong>{}</strong> on {}. {} {} {} {}</li>", name.first, name.second, score->source,
                          score->settings, score->prompt_difference.empty() ? "" : "* " + score->prompt_difference,
                          score->doubt.empty() ? "" : "† It " + score->doubt + ".");
  }
  return Html::format(
      "<h2>Beside other models</h2><p class=sc-key>For scale only: these are not paired tests. "
      "* The prompt differed, or may have. † A low figure shows little, since the model hardly reads or answers.</p>"
      "<div class=sc-yardstick>{}</div><details class=sc-sources><summary>Sources and "
      "settings</summary><ul>{}</ul></details>",
      rows, notes);
}

}  // namespace evenhand
