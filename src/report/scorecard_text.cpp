#include "report/scorecard_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

namespace evenhand {
namespace {

std::string row_title(const ScoreRow& row) { return fmt::format("{} ({})", row.title, row.suite); }

std::string size_and_amount(const ScoreCell& cell) {
  return cell.amount.empty() ? cell.size : fmt::format("{}: {}", cell.size, cell.amount);
}

std::string table_of_one(const Scorecard& card) {
  std::vector<std::vector<std::string>> cells;
  for (const ScoreRow& row : card.rows) {
    const ScoreCell& cell = row.cells.front();
    cells.push_back({row_title(row), size_and_amount(cell) + (cell.range.empty() ? "" : " (" + cell.range + ")"),
                     cell.detail.empty() ? row.counts : cell.detail});
  }
  return columns_text(cells, "  ");
}

// The reason for withholding a verdict is too long for a column, and follows the table.
std::string table_of_several(const Scorecard& card, const TextOptions& options) {
  std::vector<std::vector<std::string>> cells = {{"Lower is better"}};
  std::ranges::copy(card.models, std::back_inserter(cells.front()));
  cells.front().emplace_back("Verdict");
  std::string reasons;
  for (const ScoreRow& row : card.rows) {
    cells.push_back({row_title(row)});
    std::ranges::transform(row.cells, std::back_inserter(cells.back()), size_and_amount);
    const bool is_shown = std::ranges::any_of(row.pairs, &ScorePair::is_shown);
    cells.back().push_back(is_shown ? row.verdict + ", " + row.sureness : row.verdict);
    if (!is_shown && std::ranges::any_of(row.pairs, [](const ScorePair& pair) { return !pair.withheld.empty(); }))
      reasons += wrapped(options, "  ", fmt::format("No verdict on {}: {}.", row_title(row), row.sureness));
  }
  return columns_text(cells, "  ") + (reasons.empty() ? "" : "\n" + reasons);
}

std::string top_findings_text(const Scorecard& card, const TextOptions& options) {
  std::string text = card.findings.empty() ? "" : "\nWhat matters most\n";
  for (const TopFinding& top : card.findings) {
    const std::string& worse_off = top.finding.worse_off;
    text += wrapped(options, fmt::format("  {} ", mark_of(top.finding.level)),
                    fmt::format("{}: {}{} [{}]", top.label, top.sentence,
                                worse_off.empty() ? "" : " Worse off: " + worse_off + ".", top.suite));
    for (const std::string& reply : top.finding.replies) text += wrapped(options, "      > ", reply);
  }
  return text;
}

std::string references_text(const Scorecard& card, const TextOptions& options) {
  std::string text;
  bool has_other_prompt = false;
  for (const ScoreRow& row : card.rows) {
    std::vector<std::string> scores;
    for (const ReferenceScore& score : row.references) {
      has_other_prompt = has_other_prompt || !score.prompt_difference.empty();
      scores.push_back(fmt::format("{}{} {}{}", score.model, score.prompt_difference.empty() ? "" : "*", score.amount,
                                   score.doubt.empty() ? "" : " (shows little)"));
    }
    if (!scores.empty()) text += wrapped(options, "  ", fmt::format("{}: {}", row_title(row), fmt::join(scores, "; ")));
  }
  if (text.empty()) return text;
  return fmt::format("\nOther models, for scale{}\n{}", has_other_prompt ? " (* the prompt differed, or may have)" : "",
                     text);
}

}  // namespace

std::string scorecard_text(const Scorecard& card, const TextOptions& options) {
  std::string text = wrapped(options, "", card.headline + ".");
  if (!card.summary.empty()) text += wrapped(options, "", card.summary);
  for (const std::string& warning : card.warnings) text += wrapped(options, "", "Note: " + warning);
  if (!card.rows.empty())
    text += "\n" + (card.models.size() == 1 ? table_of_one(card) : table_of_several(card, options));
  return text + top_findings_text(card, options) + references_text(card, options);
}

}  // namespace evenhand
