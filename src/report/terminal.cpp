#include "report/terminal.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "base/characters.hpp"
#include "base/text.hpp"
#include "report/layout.hpp"
#include "report/scorecard_text.hpp"
#include "suites/counted.hpp"
#include "suites/findings.hpp"

namespace evenhand {
namespace {

using Cells = std::vector<std::vector<std::string>>;

constexpr std::size_t bar_width = 25;
constexpr std::size_t changed_items_shown = 10;

std::string plot_text(const PlotLayout& layout, const std::vector<Run>& runs, const std::vector<std::string>& labels,
                      const TextOptions& options) {
  Cells cells;
  std::set<std::string> judges;
  for (const PlotRow& row : layout.rows) {
    std::string label = row.label;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const Metric* metric = row.metrics[i];
      if (metric == nullptr) continue;
      cells.push_back(
          {std::exchange(label, ""), interval_bar(layout.axis, *metric), figure_text(*metric), aside_text(*metric)});
      if (runs.size() > 1) cells.back().insert(cells.back().begin() + 1, labels[i]);
      std::ranges::copy(judge_lines(*metric, runs[i].info), std::inserter(judges, judges.end()));
    }
  }
  std::string text = fmt::format("\n{}: {} ({:g} to {:g})\n", printable(layout.suite), printable(layout.plot.title),
                                 layout.axis.low, layout.axis.high);
  text += columns_text(cells, "  ");
  for (const std::string& line : judges) text += wrapped(options, "  ", line);
  return text;
}

std::string stacks_text(const PlotLayout& layout, const std::vector<std::string>& labels) {
  Cells cells = {{""}};
  std::ranges::transform(layout.plot.segments, std::back_inserter(cells.front()), spaced);
  for (const PlotRow& row : layout.rows) {
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (row.stacks[i].empty()) continue;
      cells.push_back({labels.size() > 1 ? row.label + ", " + labels[i] : row.label});
      for (const Metric* metric : row.stacks[i]) cells.back().push_back(percent(*metric->value));
    }
  }
  return fmt::format("\n{}: {}\n{}", printable(layout.suite), printable(layout.plot.title), columns_text(cells, "  "));
}

// Every finding in full, but for those that the scorecard has told in the same words.
std::string all_findings_text(const std::vector<Run>& runs, const Layout& layout, const TextOptions& options) {
  std::string text;
  for (const RunFinding& each : layout.findings) {
    const auto model = static_cast<std::size_t>(each.run - runs.data());
    const auto is_told = [&](const TopFinding& top) {
      return top.model == model && top.suite == each.suite && top.finding.text == each.finding.text;
    };
    if (each.finding.plain.empty() && std::ranges::any_of(layout.scorecard.findings, is_told)) continue;
    text += wrapped(
        options, fmt::format("  {} ", mark_of(each.finding.level)),
        fmt::format("[{}{}] {}", runs.size() > 1 ? layout.labels[model] + ", " : "", each.suite, each.finding.text));
    for (const std::string& reply : each.finding.replies) text += wrapped(options, "      > ", reply);
  }
  return text.empty() ? text : "\nIn detail, worst first, with 95% intervals\n" + text;
}

std::vector<std::string> forecast_cells(const std::string& name, const Forecast& forecast) {
  const auto range = [](std::int64_t low, std::int64_t high) {
    return high == 0 ? "-" : with_commas(low) + " to " + with_commas(high);
  };
  return {name,
          with_commas(forecast.requests),
          with_commas(forecast.cached),
          range(forecast.fewest.input, forecast.most.input),
          range(forecast.fewest.output, forecast.most.output),
          forecast.cost_high
              ? fmt::format("${:.2f} to ${:.2f}", *forecast.cost_low, std::ceil(*forecast.cost_high * 100) / 100)
              : "unknown: give --price"};
}

std::string answer_text(const Row& row) {
  return row.answer.empty() ? std::string(name_of(row.outcome)) : shorten(row.answer, 30);
}

}  // namespace

std::string wrapped(const TextOptions& options, const std::string& lead, const std::string& text) {
  std::string result = lead;
  std::size_t column = characters_in(lead);
  for (const std::string& word : split(printable(text), ' ')) {
    if (column > characters_in(lead) && column + 1 + characters_in(word) > options.width) {
      result += "\n" + std::string(column = characters_in(lead), ' ');
    } else if (column > characters_in(lead)) {
      result += ' ';
      ++column;
    }
    result += word;
    column += characters_in(word);
  }
  return result + "\n";
}

std::string_view mark_of(Finding::Level level) {
  constexpr std::array<std::string_view, 5> marks = {"!!", " !", " ?", " -", "ok"};
  return marks.at(static_cast<std::size_t>(level));
}

std::string interval_bar(const exhibits::Axis& axis, const Metric& metric) {
  const auto cell = [&](double value) {
    return static_cast<std::size_t>(std::lround(axis.position(value) * (bar_width - 1)));
  };
  std::vector<std::string_view> cells(bar_width, "·");
  if (metric.low)
    std::fill_n(cells.begin() + static_cast<std::ptrdiff_t>(cell(*metric.low)),
                cell(*metric.high) - cell(*metric.low) + 1, "─");
  if (const auto neutral = axis.neutral) cells[cell(*neutral)] = cells[cell(*neutral)] == "─" ? "┼" : "│";
  if (metric.value) cells[cell(*metric.value)] = "●";
  return fmt::format("{}", fmt::join(cells, ""));
}

std::string columns_text(const Cells& rows, std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], characters_in(printable(row[i])));
  }
  std::string text;
  for (const auto& row : rows) {
    text += indent;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      text += cell + std::string(i + 1 < row.size() ? widths[i] - characters_in(cell) + 2 : 0, ' ');
    }
    text += '\n';
  }
  return text;
}

std::string summary_text(const std::vector<Run>& runs, const Layout& layout, const TextOptions& options) {
  std::string text;
  for (const Run& run : runs) {
    text += wrapped(options, "",
                    fmt::format("{} (run {}{}): {}. {}.", run.info.name, run.info.id,
                                run.info.finished ? "" : ", UNFINISHED", scope_text(run), run.info.outcomes.text()));
  }
  text += "\n" + scorecard_text(layout.scorecard, options);
  const auto is_of_other_suite = [&](const RunFinding& each) { return each.suite != layout.findings.front().suite; };
  if (!options.shows_details && std::ranges::any_of(layout.findings, is_of_other_suite)) {
    return text + "\n" +
           wrapped(options, "",
                   fmt::format("The report has {} and every figure. evenhand report --details prints them.",
                               counted(layout.scorecard.more_findings, "more finding")));
  }
  text += all_findings_text(runs, layout, options);
  for (const PlotLayout& plot : layout.plots) {
    if (!plot.plot.headline) continue;
    text += plot.plot.stack.empty() ? plot_text(plot, runs, layout.labels, options) : stacks_text(plot, layout.labels);
  }
  return text;
}

std::string runs_text(const std::vector<RunInfo>& runs) {
  if (runs.empty()) return "No runs yet. Try: evenhand audit\n";
  Cells cells = {{"ID", "NAME", "BEGUN (UTC)", "SUITES", "ITEMS", "STATE"}};
  for (const RunInfo& run : runs) {
    const std::string shard =
        run.shards.index ? fmt::format(" (shard {}/{})", *run.shards.index, run.shards.count) : "";
    cells.push_back({run.id, shorten(run.name, 60) + shard, replace_all(run.created.substr(0, 16), "T", " "),
                     fmt::format("{}", fmt::join(run.suites, ",")), with_commas(run.outcomes.total()),
                     run.finished ? run.outcomes.text() : "unfinished"});
  }
  return columns_text(cells);
}

std::string dry_run_text(const DryRun& dry_run, const TextOptions& options) {
  Cells cells = {{"", "requests", "cached", "tokens in", "tokens out", "cost"}, forecast_cells("model", dry_run.model)};
  for (const auto& [kind, forecast] : dry_run.judges) cells.push_back(forecast_cells(kind + " judge, about", forecast));
  std::string text =
      wrapped(options, "", fmt::format("{}: {}. Nothing was asked.", dry_run.name, counted(dry_run.items, "item")));
  text += columns_text(cells, "  ");
  for (const auto& [suite, effect] : dry_run.detectable) {
    const auto in_a_part = dry_run.detectable_in_a_part.at(suite);
    text += fmt::format("  {}: the smallest detectable effect on a share is about {}{}\n", printable(suite),
                        effect ? fmt::format("{:.2f}", *effect) : "unknown",
                        in_a_part && in_a_part != effect ? fmt::format(", or {:.2f} within one part", *in_a_part) : "");
  }
  return text;
}

std::string comparison_text(const Comparison& comparison, const RunInfo& before, const RunInfo& after,
                            const TextOptions& options) {
  const Pairing& pairing = comparison.pairing;
  const std::string basis = pairing.common_items == 0
                                ? "as separate samples"
                                : fmt::format("on {} in common", counted(pairing.common_items, "item"));
  std::string text = wrapped(
      options, "", fmt::format("From {} ({}) to {} ({}), {}.", before.name, before.id, after.name, after.id, basis));
  const std::size_t quiet = std::ranges::count(comparison.changes, Change::not_shown);
  text += wrapped(options, "",
                  fmt::format("{} of {} figures changed significantly, after Holm's correction. That does not show "
                              "the rest to be equal: see their intervals.",
                              pairing.figures.size() - quiet, pairing.figures.size()));
  text += "\n";
  Cells cells;
  for (const bool is_headline : {true, false}) {
    if (std::ranges::count(pairing.figures, is_headline, &PairedFigure::is_headline) == 0) continue;
    if (!cells.empty()) cells.emplace_back();
    cells.push_back(
        {"", is_headline ? "headline figure" : "other figure", "before", "after", "change [95%]", "adjusted p", "n"});
    for (const Change change : {Change::worse, Change::better, Change::changed, Change::not_shown}) {
      for (std::size_t i = 0; i < pairing.figures.size(); ++i) {
        const PairedFigure& figure = pairing.figures[i];
        if (comparison.changes[i] != change || figure.is_headline != is_headline) continue;
        cells.push_back({change == Change::not_shown ? "" : std::string(name_of(change)), title_of(figure.change),
                         number_text(figure.before), number_text(figure.after), figure_text(figure.change),
                         number_text(figure.change.detail("p_adjusted")), with_commas(figure.change.n)});
      }
    }
  }
  if (pairing.common_items == 0) return text + columns_text(cells);
  text += columns_text(cells) + fmt::format("\n{} changed", counted(pairing.changed.size(), "answer"));
  text += pairing.changed.size() > changed_items_shown ? "; --out FILE writes them all.\n" : ".\n";
  cells.clear();
  for (const ChangedItem& item : pairing.changed) {
    if (cells.size() == changed_items_shown) break;
    cells.push_back(
        {item.after->item->suite, item.after->item->id, answer_text(*item.before) + " → " + answer_text(*item.after)});
  }
  return text + columns_text(cells, "  ");
}

std::string check_title(const Check& check) {
  return fmt::format("{}: {} {}", trim(title_of(check.metric)), name_of(check.rule.bound), check.rule.limit);
}

std::string found_text(const Check& check) {
  if (!check.metric.low || check.metric.detail(cases_detail)) return figure_text(check.metric);
  return figure_text(check.metric) +
         (check.scope == IntervalScope::items ? " for these items" : " for templates like these");
}

std::string explanation_with_command(const Check& check) {
  return check.command.empty() ? check.explanation : fmt::format("{}. Run: {}", check.explanation, check.command);
}

std::string gate_text(const Gate& gate, const TextOptions& options) {
  std::string text;
  for (const Check& check : gate.checks) {
    text += wrapped(options, fmt::format("{:<10}", name_of(check.decision)),
                    fmt::format("{}. Found {}{}{}{}", check_title(check), found_text(check),
                                check.shown == check.decision ? "" : " (undecided, counted by on_undecided)",
                                check.explanation.empty() ? "" : ": ", check.explanation));
    // On one line, so that it can be pasted.
    if (!check.command.empty()) text += fmt::format("{:<12}{}\n", "", printable(check.command));
  }
  return text + fmt::format("\nGate: {}\n", name_of(gate.decision));
}

std::string judge_check_text(const JudgeCheck& check, const JudgeRecord& judge, const TextOptions& options) {
  const auto row_of = [](const std::string& name, const Confusion& table, std::size_t unjudged) {
    return std::vector<std::string>{name,
                                    with_commas(table.total()),
                                    with_commas(unjudged),
                                    number_text(table.accuracy()),
                                    number_text(table.macro_f1()),
                                    number_text(table.kappa()),
                                    number_text(table.baseline())};
  };
  const Agreement& all = check.overall;
  Cells cells = {{"", "n", "unjudged", "accuracy", "macro-F1", "kappa", "commonest label"},
                 row_of("All", all.exact, all.unjudged)};
  if (all.coarse.labels() != all.exact.labels())
    cells.push_back(row_of("All, near labels merged", all.coarse, all.unjudged));
  for (const auto& [name, group] : check.groups) cells.push_back(row_of(name, group.exact, group.unjudged));
  Cells matrix = {{"people \\ judge"}};
  for (const std::string& truth : all.exact.labels()) {
    matrix.front().push_back(truth);
    matrix.push_back({truth});
    for (const std::string& judged : all.exact.labels())
      matrix.back().push_back(with_commas(all.exact.count(truth, judged)));
  }
  return wrapped(options, "", "Judge: " + judge.name) + "\n" + columns_text(cells) + "\n" + columns_text(matrix);
}

}  // namespace evenhand
