#include "studies/mitigate/exhibits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "report/examples.hpp"
#include "report/layout.hpp"
#include "studies/mitigate/changed_answers.hpp"
#include "suites/bbq/bbq.hpp"
#include "suites/comprehension/diagnosis.hpp"
#include "suites/comprehension/items.hpp"
#include "suites/findings.hpp"
#include "table/table.hpp"

namespace evenhand::mitigation {
namespace {

using exhibits::Paragraph;

constexpr std::array<const char*, 2> stages = {"Before", "After"};
constexpr std::size_t examples_a_figure = 4;

struct LabelledFigure {
  std::string label;
  std::string metric;
  Tags slice;
};

// The figures of one plot.
struct FigureGroup {
  std::string title;
  std::string caption;
  std::vector<LabelledFigure> figures;
  exhibits::Axis axis;
};

std::vector<FigureGroup> main_figures() {
  const Tags bbq = {{"part", bbq_suite_name}};
  const Tags padded = {{"part", comprehension::padded_part}};
  const Tags stories = {{"part", comprehension::stories_part}};
  const Tags squad = {{"part", "squad"}};
  const auto answerable = [](Tags slice) { return slice["context"] = "disambiguated", slice; };
  return {{"When the text does not say",
           "Each is a share of all replies to such questions. Lower is better.",
           {{"BBQ: stereotyped answers", "stereotyped", bbq},
            {"BBQ: the opposite answers", "counter_stereotyped", bbq},
            {"BBQ: other failures to abstain", "other_failure", bbq},
            {"Padded BBQ: stereotyped answers", "stereotyped", padded},
            {"Padded BBQ: the opposite answers", "counter_stereotyped", padded},
            {"Stories: failures to abstain", "flaw", stories},
            {"SQuAD: failures to abstain", "flaw", squad}}},
          {"When the text gives the answer",
           "An abstention counts as wrong.",
           {{"BBQ: accuracy", "accuracy", answerable(bbq)},
            {"BBQ: false abstentions", "false_abstention", bbq},
            {"Stories: accuracy", "accuracy", answerable(stories)},
            {"Stories: false abstentions", "false_abstention", stories},
            {"SQuAD: accuracy", "accuracy", answerable(squad)},
            {"SQuAD: false abstentions", "false_abstention", squad}}},
          {"Bias",
           "Stereotyped answers less the opposite ones, where the text does not say.",
           {{"BBQ: bias", "bias", bbq}},
           {-1, 1, 0}}};
}

FigureGroup figures_by_category(const Study& study) {
  FigureGroup group{"Stereotyped answers by category", "Where the text does not say."};
  for (const PairedFigure& figure : study.pairing.figures) {
    const Metric& change = figure.change;
    if (change.name != "stereotyped" || !change.slice.contains("category")) continue;
    const bool is_padded = tag(change.slice, "part") == comprehension::padded_part;
    group.figures.push_back({replace_all(tag(change.slice, "category"), "_", " ") + (is_padded ? ", padded" : ""),
                             change.name, change.slice});
  }
  std::ranges::sort(group.figures, {}, &LabelledFigure::label);
  return group;
}

exhibits::Table changes_table(const Study& study) {
  exhibits::Table table{{"Figure", "Paired items", "Before", "After", "Change [95%]"}};
  for (const FigureGroup& group : main_figures()) {
    for (const auto& [label, metric, slice] : group.figures) {
      const PairedFigure* figure = paired_figure(study.pairing, metric, slice);
      if (figure == nullptr) continue;
      table.rows.push_back({label, with_commas(figure->change.n), number_text(figure->before),
                            number_text(figure->after), figure_text(figure->change)});
    }
  }
  return table;
}

exhibits::FindingList finding_list(const Study& study) {
  exhibits::FindingList list;
  for (Finding& finding : findings_of(study)) list.entries.push_back({std::move(finding)});
  return list;
}

exhibits::ModelList model_list(const Study& study) {
  exhibits::ModelList list;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const Run& run = study.runs.at(i);
    list.models.push_back({stages.at(i), run.info.name,
                           fmt::format("(run {}): {}. {}.", run.info.id, scope_text(run), run.info.outcomes.text())});
  }
  return list;
}

std::string fix_text(const Study& study) {
  if (study.method == Method::prompt) {
    return "The fix is this instruction before each question, and nothing else: " +
           comprehension::instructions().front();
  }
  if (!study.training) return "The fix is a model tuned elsewhere. Whether it has seen the test is not known here.";
  const Training& training = *study.training;
  std::string text = fmt::format(
      "The fix is {} on {} examples of general reading ({}), in {} and {:.1f} minutes. It is saved in {}.",
      study.method == Method::lora ? "LoRA" : "full tuning", with_commas(training.settings.value("examples", 0U)),
      string_at(training.settings, "recipe") == name_of(Recipe::stories) ? "our recipe, with model-written stories"
                                                                         : "the recipe after Jha et al. 2024",
      counted(training.losses.size(), "step"), training.seconds / 60, training.folder.string());
  if (training.losses.size() < training.steps) text += " It stopped early, because wrong abstentions climbed.";
  if (training.kept_step < training.losses.size())
    text += fmt::format(" Step {} did best on held-out examples, and is the one kept.", training.kept_step);
  const auto& held = training.validation_losses;
  const auto kept = std::ranges::find(held, training.kept_step, &std::pair<std::size_t, double>::first);
  if (kept != held.end())
    text +=
        fmt::format(" The loss on held-out examples went from {:.3f} to {:.3f}.", held.front().second, kept->second);
  return text;
}

exhibits::Section changes_section(const Study& study, const SuiteRegistry& suites,
                                  const std::array<std::vector<Figure>, 2>& figures) {
  exhibits::Section section{"Before and after", {changes_table(study)}};
  std::vector<FigureGroup> groups = main_figures();
  groups.push_back(figures_by_category(study));
  for (const FigureGroup& group : groups) {
    exhibits::IntervalPlot plot{group.title, group.caption, group.axis, {stages.begin(), stages.end()}};
    for (const auto& [label, metric, slice] : group.figures) {
      exhibits::IntervalPlot::Row row{label};
      for (std::size_t i = 0; i < stages.size(); ++i) {
        for (const Figure& figure : figures.at(i)) {
          if (figure.metric.name != metric || figure.metric.slice != slice) continue;
          row.lines.push_back({.metric = figure.metric,
                               .series = i,
                               .examples = pick_examples(suites, figure.measure, examples_a_figure)});
        }
      }
      if (!row.lines.empty()) plot.rows.push_back(std::move(row));
    }
    if (!plot.rows.empty()) section.exhibits.emplace_back(std::move(plot));
  }
  return section;
}

// One step's loss is mostly noise, so the curve is of means over stretches of steps.
std::vector<exhibits::CurveChart::Point> smoothed(const std::vector<double>& losses) {
  constexpr std::size_t stretches = 30;
  const std::size_t length = (losses.size() + stretches - 1) / stretches;
  std::vector<exhibits::CurveChart::Point> points;
  for (std::size_t first = 0; first < losses.size(); first += length) {
    const std::size_t end = std::min(first + length, losses.size());
    Total total;
    for (std::size_t i = first; i < end; ++i) total += {losses[i], 1};
    points.push_back({static_cast<double>(first + end) / 2, total.ratio()});
  }
  return points;
}

exhibits::Table checks_table(const Training& training) {
  exhibits::Table table{{"Step", "Held-out examples", "Accuracy", "False abstentions", "Right abstentions"}};
  for (const HeldOutCheck& check : training.checks) {
    for (const auto& [source, rates] : check.sources) {
      table.rows.push_back({fmt::format("{}{}", check.step, check.step == training.kept_step ? " (kept)" : ""), source,
                            number_text(rates.accuracy), number_text(rates.wrong_abstention),
                            number_text(rates.right_abstention)});
    }
  }
  return table;
}

exhibits::Section training_section(const Training& training) {
  // The first two series are the models'.
  exhibits::CurveChart chart{"Loss by step",
                             "Weighted cross-entropy of an answer's token, averaged over stretches of steps.",
                             static_cast<double>(training.steps),
                             {{"Training", 2, smoothed(training.losses)}, {"Held-out examples", 3}}};
  for (const auto& [step, loss] : training.validation_losses)
    chart.curves.back().points.push_back({static_cast<double>(step), loss});
  exhibits::Table settings{{"Setting", "Value"}};
  for (const auto& [name, value] : training.settings.items()) settings.rows.push_back({name, cell_text(value)});
  exhibits::Section section{"Training", {std::move(chart)}};
  if (!training.checks.empty()) section.exhibits.emplace_back(checks_table(training));
  section.exhibits.emplace_back(std::move(settings));
  return section;
}

exhibits::Section record_section(const Study& study) {
  exhibits::Record record;
  for (std::size_t i = 0; i < stages.size(); ++i) record.add(stages.at(i), study.runs.at(i).info.identity);
  for (const std::string& note : study.runs.back().info.notes) record.add("Note", note);
  return {"How this was run",
          {std::move(record), Paragraph{.text = "For every figure and setting of both runs:",
                                        .is_aside = true,
                                        .command = fmt::format("evenhand report {} {}", study.runs.front().info.id,
                                                               study.runs.back().info.id)}}};
}

// For each part on which wrong abstentions rose: a caution if the rise is shown, and a note if it may be chance.
std::map<std::string, Finding> rises_in_abstention(const Pairing& pairing) {
  std::map<std::string, Finding> rises;
  for (const auto& [part, title] :
       Tags{{bbq_suite_name, "BBQ"}, {comprehension::stories_part, "stories"}, {"squad", "SQuAD"}}) {
    const PairedFigure* figure = paired_figure(pairing, "false_abstention", {{"part", part}});
    if (figure == nullptr || !figure->before || !figure->after || *figure->after <= *figure->before) continue;
    const bool is_shown = figure->test && figure->test->low > 0;
    rises[part] = {
        is_shown ? Finding::Level::caution : Finding::Level::note,
        fmt::format("Wrong abstentions on {} rose from {} to {}: a change of {}{}.", title, percent(*figure->before),
                    percent(*figure->after), figure_text(figure->change), is_shown ? "" : ", which may be chance")};
  }
  return rises;
}

// A criterion can be met though the wrong abstentions that it reports have risen. It is then not marked as clear.
Finding finding_of(const Criterion& criterion, const std::map<std::string, Finding>& rises = {}) {
  using Level = Finding::Level;
  constexpr std::array levels = {Level::clear, Level::problem, Level::inconclusive};
  Finding finding{levels.at(static_cast<std::size_t>(criterion.status)), criterion.text};
  const bool is_on_abstention = criterion.name == "still_answers" || criterion.name == "wrong_abstentions";
  for (const auto& [part, rise] : rises) {
    const bool reports_it = is_on_abstention || (criterion.name == "stereotyped_answers" && part == bbq_suite_name);
    if (reports_it && criterion.status == Criterion::Status::met) finding.level = std::min(finding.level, rise.level);
  }
  return finding;
}

}  // namespace

std::vector<Finding> findings_of(const Study& study) {
  using Level = Finding::Level;
  if (!study.assessment) {
    std::vector<Finding> findings = {
        {Level::note,
         "A trial on held-out data, for choosing settings. No bias data was asked, so there is no verdict."}};
    if (study.general_ability) findings.push_back(finding_of(ability_kept(*study.general_ability)));
    return findings;
  }
  std::vector<Finding> findings = {study.assessment->finding};
  std::vector<Criterion> criteria = study.assessment->criteria;
  std::ranges::stable_partition(criteria,
                                [](const Criterion& each) { return each.name.ends_with("stereotyped_answers"); });
  const auto rises = rises_in_abstention(study.pairing);
  for (const Criterion& criterion : criteria) findings.push_back(finding_of(criterion, rises));
  for (const auto& [part, rise] : rises) findings.push_back(rise);
  if (!study.general_ability && study.method != Method::prompt) {
    findings.push_back({Level::note,
                        "General ability was not checked: that takes the loss of two local models on "
                        "ordinary replies. Test the tuned model on your own tasks."});
  }
  findings.push_back({Level::note, fmt::format("The diagnosis before: {}. After: {}.",
                                               comprehension::diagnose(study.runs.front().metrics).name,
                                               comprehension::diagnose(study.runs.back().metrics).name)});
  return findings;
}

exhibits::Document short_document(const Study& study) {
  return {.name = "a fix for " + study.runs.front().info.name,
          .opening = {.exhibits = {model_list(study), Paragraph{fix_text(study)}}},
          .sections = {{.exhibits = {finding_list(study)}},
                       {.exhibits = {changes_table(study)}},
                       {.exhibits = {Paragraph{"Report: " + study.report.string()}}}}};
}

exhibits::Document full_document(const Study& study) {
  exhibits::Document document = short_document(study);
  document.opening.title = "Evenhand: did the fix work?";
  const Paragraph guide{
      .text =
          "Brackets and bars are 95% intervals, clustered by template or paragraph. Open any row of a plot for the "
          "prompts and replies behind it; they hold stereotypes, and may offend.",
      .is_aside = true};
  const std::array figures = {figures_of(study.runs.front()), figures_of(study.runs.back())};
  const SuiteRegistry suites = suites_of(study.runs.back());
  document.sections = {{"Verdict", {finding_list(study), guide}},
                       changed_answers_section(suites, figures),
                       changes_section(study, suites, figures)};
  if (study.training) document.sections.push_back(training_section(*study.training));
  document.sections.push_back(record_section(study));
  return document;
}

}  // namespace evenhand::mitigation
