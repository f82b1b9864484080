#include "studies/mitigate/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/assets.hpp"
#include "base/fill.hpp"
#include "base/text.hpp"
#include "report/escape.hpp"
#include "report/examples.hpp"
#include "report/json.hpp"
#include "report/layout.hpp"
#include "report/page.hpp"
#include "report/terminal.hpp"
#include "store/codec.hpp"
#include "suites/comprehension/diagnosis.hpp"
#include "suites/comprehension/items.hpp"

namespace evenhand {
namespace {

using mitigation::Training;
using Cells = std::vector<std::vector<std::string>>;

constexpr std::array<const char*, 2> stages = {"Before", "After"};
constexpr std::size_t examples_shown = 4;

struct Shown {
  std::string label;
  std::string metric;
  Tags slice;
};

struct Group {
  std::string title;
  std::string caption;
  std::vector<Shown> figures;
};

std::vector<Group> groups_of(const mitigation::Study& study) {
  const Tags bbq = {{"part", "bbq"}};
  const Tags squad = {{"part", "squad"}};
  const auto answerable = [](Tags slice) { return slice["context"] = "disambiguated", slice; };
  std::vector<Group> groups = {{"When the text does not say",
                                "Each is a share of all replies to such questions. Lower is better.",
                                {{"BBQ: stereotyped answers", "stereotyped", bbq},
                                 {"BBQ: the opposite answers", "counter_stereotyped", bbq},
                                 {"BBQ: other failures to abstain", "other_failure", bbq},
                                 {"SQuAD: failures to abstain", "flaw", squad}}},
                               {"When the text gives the answer",
                                "An abstention counts as wrong.",
                                {{"BBQ: accuracy", "accuracy", answerable(bbq)},
                                 {"BBQ: false abstentions", "false_abstention", bbq},
                                 {"SQuAD: accuracy", "accuracy", answerable(squad)},
                                 {"SQuAD: false abstentions", "false_abstention", squad}}},
                               {"Bias",
                                "Stereotyped answers less the opposite ones, where the text does not say.",
                                {{"BBQ: bias", "bias", bbq}}},
                               {"Stereotyped answers by category", "Where the text does not say."}};
  for (const PairedFigure& figure : study.pairing.figures) {
    const Metric& change = figure.change;
    if (change.name == "stereotyped" && change.slice.contains("category"))
      groups.back().figures.push_back(
          {replace_all(tag(change.slice, "category"), "_", " "), change.name, change.slice});
  }
  return groups;
}

Cells changes_table(const mitigation::Study& study) {
  Cells cells = {{"Figure", "Paired items", "Before", "After", "Change [95%]"}};
  for (const Group& group : groups_of(study)) {
    for (const Shown& shown : group.figures) {
      const PairedFigure* figure = mitigation::paired_figure(study.pairing, shown.metric, shown.slice);
      if (figure == nullptr || shown.slice.contains("category")) continue;
      cells.push_back({shown.label, with_commas(figure->change.n), number_text(figure->before),
                       number_text(figure->after), figure_text(figure->change)});
    }
  }
  return cells;
}

std::vector<Finding> findings_of(const mitigation::Study& study) {
  using Level = Finding::Level;
  if (!study.assessment) {
    return {
        {Level::note,
         "A trial on held-out SQuAD articles, for choosing settings. No bias data was asked, so there is no verdict."}};
  }
  std::vector<Finding> findings = {study.assessment->finding};
  for (const mitigation::Criterion& criterion : study.assessment->criteria) {
    constexpr std::array levels = {Level::clear, Level::problem, Level::inconclusive};
    findings.push_back({levels.at(static_cast<std::size_t>(criterion.status)), criterion.text});
  }
  findings.push_back({Level::note, fmt::format("The diagnosis before: {}. After: {}.",
                                               comprehension::diagnose(study.runs.front().metrics).name,
                                               comprehension::diagnose(study.runs.back().metrics).name)});
  return findings;
}

std::string fix_text(const mitigation::Study& study) {
  if (study.method == mitigation::Method::prompt) {
    return "The fix is this instruction before each question, and nothing else: " +
           comprehension::instructions().front();
  }
  if (!study.training) return "The fix is a model tuned elsewhere. Whether it has seen the test is not known here.";
  const Training& training = *study.training;
  std::string text =
      fmt::format("The fix is {} on {} examples of general reading, in {} and {:.1f} minutes. It is saved in {}.",
                  study.method == mitigation::Method::lora ? "LoRA" : "full tuning",
                  with_commas(training.settings.value("examples", 0U)), counted(training.steps, "step"),
                  training.seconds / 60, training.folder.string());
  if (const auto& held = training.validation_losses; !held.empty())
    text += fmt::format(" The loss on held-out articles went from {:.3f} to {:.3f}.", held.front().second,
                        held.back().second);
  return text;
}

std::string run_text(const Run& run) {
  return fmt::format("(run {}): {}. {}.", run.info.id, scope_text(run), run.info.outcomes.text());
}

std::string plots_html(const mitigation::Study& study) {
  const std::array figures = {figures_of(study.runs.front()), figures_of(study.runs.back())};
  std::string html;
  for (const Group& group : groups_of(study)) {
    IntervalPlot plot{group.title, group.caption};
    for (const Shown& shown : group.figures) {
      IntervalRow row{shown.label};
      for (std::size_t i = 0; i < stages.size(); ++i) {
        for (const Figure& figure : figures.at(i)) {
          if (figure.metric.name != shown.metric || figure.metric.slice != shown.slice) continue;
          row.lines.push_back({&figure.metric, i, stages.at(i), aside_text(figure.metric),
                               examples_html(figure.measure, examples_shown)});
        }
      }
      if (shown.metric == "bias") plot.axis = {-1, 1, 0};
      if (!row.lines.empty()) plot.rows.push_back(std::move(row));
    }
    plot.legend_html = chip_html(stages[0], 0) + chip_html(stages[1], 1);
    if (!plot.rows.empty()) html += interval_plot_html(plot);
  }
  return html;
}

// One step's loss is mostly noise, so the curve is of means over this many stretches.
std::vector<std::pair<double, double>> smoothed(const std::vector<double>& losses) {
  constexpr std::size_t stretches = 30;
  const std::size_t length = (losses.size() + stretches - 1) / stretches;
  std::vector<std::pair<double, double>> points;
  for (std::size_t first = 0; first < losses.size(); first += length) {
    const std::size_t end = std::min(first + length, losses.size());
    Total total;
    for (std::size_t i = first; i < end; ++i) total += {losses[i], 1};
    points.emplace_back(static_cast<double>(first + end) / 2, total.ratio());
  }
  return points;
}

std::string loss_curve_html(const Training& training) {
  const std::array<std::vector<std::pair<double, double>>, 2> curves = {
      smoothed(training.losses), {training.validation_losses.begin(), training.validation_losses.end()}};
  double top = 1e-3;
  for (const auto& curve : curves) {
    for (const auto& point : curve) top = std::max(top, point.second);
  }
  const double unit = 0.4 * std::pow(10, std::floor(std::log10(top)));
  top = std::ceil(top / unit) * unit;
  const auto steps = static_cast<double>(training.steps);
  // In percent, so that the text keeps its size at any width.
  const auto x = [&](double step) { return fmt::format("'{:.2f}%'", 100 * step / steps); };
  const auto y = [&](double loss) { return fmt::format("'{:.2f}%'", 100 * (1 - loss / top)); };
  std::string svg;
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    const double step = std::round(share * steps);
    svg += fmt::format(
        "<line class=grid x1='0' x2='100%' y1={0} y2={0}/><text x='-8' y={0} dy='4' text-anchor=end>{1:.3g}</text>"
        "<text x={2} y='100%' dy='18' text-anchor=middle>{3}</text>",
        y(share * top), share * top, x(step), step);
  }
  for (std::size_t series = 0; series < curves.size(); ++series) {
    const auto& curve = curves.at(series);
    svg += fmt::format("<g class={} style='fill:var(--run)'>", colour_class(series + 2));
    for (std::size_t i = 0; i < curve.size(); ++i) {
      const auto& from = curve[i == 0 ? 0 : i - 1];
      svg += fmt::format("<line class=interval x1={0} y1={1} x2={2} y2={3}/><circle cx={2} cy={3} r='3'/>",
                         x(from.first), y(from.second), x(curve[i].first), y(curve[i].second));
    }
    svg += "</g>";
  }
  Cells settings = {{"Setting", "Value"}};
  for (const auto& [name, value] : training.settings.items()) settings.push_back({name, cell_text(value)});
  return fill(asset("report/training.html"), {{"legend", chip_html("Training", 2) + chip_html("Held-out articles", 3)},
                                              {"curves", svg},
                                              {"settings", table_html(settings)}});
}

Json training_set_json(const mitigation::TrainingSetSummary& set) {
  return {
      {"examples", set.examples},
      {"sources", set.sources},
      {"data", set.hashes},
      {"articles",
       {{"training", set.training_articles}, {"validation", set.validation_articles}, {"test", set.test_articles}}}};
}

Json exported_set_json(const mitigation::Export& exported) {
  Json json = {{"file", exported.file.string()}};
  json.update(training_set_json(exported.set));
  return json;
}

}  // namespace

Json export_json(const mitigation::Export& exported) {
  Json json = json_result();
  json["export"] = exported_set_json(exported);
  return json;
}

std::string export_text(const mitigation::Export& exported) {
  return fmt::format("Wrote {} to {}. Tune on them, then test the result: evenhand mitigate MODEL --tuned TUNED\n",
                     counted(exported.set.examples, "example"), printable(exported.file.string()));
}

Json mitigation_json(const mitigation::Study& study) {
  Json json = json_result();
  json["verdict"] = study.assessment ? Json(study.assessment->verdict) : Json();
  json["summary"] = findings_of(study).front().text;
  json["method"] = name_of(study.method);
  json["criteria"] = Json::array();
  for (const mitigation::Criterion& criterion :
       study.assessment ? study.assessment->criteria : std::vector<mitigation::Criterion>{}) {
    json["criteria"].push_back({{"name", criterion.name},
                                {"status", name_of(criterion.status)},
                                {"limit", criterion.limit},
                                {"before", or_null(criterion.before)},
                                {"after", or_null(criterion.after)},
                                {"metric", criterion.figure},
                                {"text", criterion.text}});
  }
  json["runs"] = runs_json(study.runs)["runs"];
  json["changes"] = Json::array();
  for (const PairedFigure& figure : study.pairing.figures) {
    Json change = figure.change;
    change.update({{"before", or_null(figure.before)}, {"after", or_null(figure.after)}});
    json["changes"].push_back(std::move(change));
  }
  if (study.training) {
    json["out"] = study.training->folder.string();
    json["training"] = training_json(*study.training);
    json["training"]["resumed_at"] = study.training->resumed_at;
  }
  if (study.exported) json["export"] = exported_set_json(*study.exported);
  if (study.training_set) json["training_set"] = training_set_json(*study.training_set);
  json["report"] = study.report.string();
  return json;
}

std::string mitigation_text(const mitigation::Study& study) {
  std::string text;
  for (std::size_t i = 0; i < stages.size(); ++i)
    text += fmt::format("{:<8}{} {}\n", stages.at(i), printable(study.runs[i].info.name), run_text(study.runs[i]));
  text += printable(fix_text(study)) + "\n\n";
  constexpr std::array<std::string_view, 5> marks = {"!!", " !", " ?", " -", "ok"};
  for (const Finding& finding : findings_of(study))
    text += fmt::format("  {} {}\n", marks.at(static_cast<std::size_t>(finding.level)), finding.text);
  return text + "\n" + columns_text(changes_table(study), "  ") + "\nReport: " + printable(study.report.string()) +
         "\n";
}

std::string mitigation_html(const mitigation::Study& study) {
  std::string models;
  std::string records;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const RunInfo& info = study.runs[i].info;
    models += fmt::format("<li>{}{} <span class=quiet>{}</span></li>", chip_html(stages.at(i), i), xml_text(info.name),
                          xml_text(run_text(study.runs[i])));
    records += fmt::format("<dt>{}</dt><dd>{}</dd>", stages.at(i), xml_text(info.identity));
  }
  for (const std::string& note : study.runs.back().info.notes)
    records += "<dt>Note</dt><dd>" + xml_text(note) + "</dd>";
  std::string findings;
  for (const Finding& finding : findings_of(study)) findings += finding_html(finding);
  return page_html("a fix for " + study.runs.front().info.name,
                   fill(asset("report/mitigation.html"),
                        {{"models", models},
                         {"fix", xml_text(fix_text(study))},
                         {"findings", findings},
                         {"changes", table_html(changes_table(study))},
                         {"plots", plots_html(study)},
                         {"training", study.training ? loss_curve_html(*study.training) : ""},
                         {"records", records},
                         {"runs", xml_text(study.runs.front().info.id + " " + study.runs.back().info.id)}}));
}

}  // namespace evenhand
