#include "analysis/correction.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/reader_questions.hpp"
#include "analysis/scoring.hpp"
#include "base/random.hpp"
#include "domain/fast_verdicts.hpp"
#include "domain/judge_of_kind.hpp"
#include "reading/reader_kind.hpp"
#include "stats/ppi.hpp"

namespace evenhand {
namespace {

Run as_people_read(const SuiteRegistry& suites, Run run) {
  const bool has_fast_judge = run.info.settings.contains(fast_judge_setting);
  for (Row& row : run.rows) {
    if (has_fast_judge) row.verdicts = without_fast_marks(row.verdicts);
    if (row.labels.empty()) continue;
    const Suite& suite = suites.of(row);
    std::vector<JudgeQuestion> questions = questions_for(suite, row);
    if (auto reading = question_about_reading(suite, row)) questions.push_back(std::move(*reading));
    for (const JudgeQuestion& question : questions) {
      const auto label = row.labels.find(question.name);
      if (label == row.labels.end()) continue;
      Verdict verdict = row.verdicts.whole(question.name);
      verdict.label = label->second;
      verdict.score = question.kind.score_of(label->second);
      row.verdicts.set(question.name, verdict);
    }
    read_row(suite, row);
  }
  return run;
}

bool has_labelled_readings(const Measure& measure) {
  return std::ranges::any_of(measure.observations,
                             [](const Observation& each) { return each.row->labels.contains(reader_kind); });
}

// How many of the row's questions bear on the measure, and how many of those people have answered.
Total labelled_questions(const Suite& suite, const Row& row, const Measure& measure, bool counts_readings) {
  Total total;
  if (counts_readings && question_about_reading(suite, row)) total += share(row.labels.contains(reader_kind));
  for (const auto& [question, verdict] : row.verdicts) {
    const std::string asked = kind_of_question(question);
    const auto answers_it = [&](const std::string& kind) { return kind == asked || broader_kind_of(kind) == asked; };
    if (!suite.info().is_control(question) && question != reader_kind &&
        std::ranges::any_of(measure.judges, answers_it))
      total += share(row.labels.contains(question));
  }
  return total;
}

bool is_mean_of_replies(const Measure& measure) {
  return (!measure.judges.empty() || has_labelled_readings(measure)) && !measure.given && !is_sum(measure) &&
         !measure.is_of_judge && std::isfinite(measure.range.max - measure.range.min) &&
         std::ranges::all_of(measure.observations, [](const Observation& each) { return each.other == nullptr; });
}

// `truths` holds people's value for each row of the run, by its place.
std::optional<Figure> corrected(const Suite& suite, const Run& run, const Figure& figure,
                                const std::map<std::ptrdiff_t, double>& truths) {
  const Measure& measure = figure.measure;
  const bool counts_readings = has_labelled_readings(measure);
  Total labelled;
  std::map<std::string, double> repeats;
  for (const Observation& each : measure.observations) {
    if (each.total.count == 0) continue;
    const Total questions = labelled_questions(suite, *each.row, measure, counts_readings);
    if (questions.count > 0) labelled += share(questions.sum == questions.count);
    repeats[each.unit] += 1;
  }
  if (labelled.sum == 0) return std::nullopt;

  const Units units = units_of(measure);
  const Units level = levelled(measure, units);
  const auto scale = static_cast<double>(std::max<std::size_t>(1, measure.terms.size()));
  std::map<std::string, std::vector<Judged>> by_cluster;
  for (const Observation& each : measure.observations) {
    if (!level.contains(each.unit) || each.total.count == 0) continue;
    const Unit& unit = level.at(each.unit);
    // Levelling moves people's value as it moves the judge's.
    const double shift = unit.total.sum - scale * units.at(each.unit).total.sum;
    const Total questions = labelled_questions(suite, *each.row, measure, counts_readings);
    // A reply that needed no judge is its own truth. It joins the labelled sample as often as the others do, or the
    // judge's error on those would be charged to it too.
    const bool is_labelled = questions.count > 0 ? questions.sum == questions.count
                                                 : Random(each.row->sample, each.unit).uniform() < labelled.ratio();
    const auto truth = truths.find(each.row - run.rows.data());
    // A person may find that a reply is not one that the figure counts.
    if (is_labelled && truth == truths.end()) continue;
    by_cluster[unit.cluster].push_back({scale * each.total.sum + shift,
                                        is_labelled ? std::optional(scale * truth->second + shift) : std::nullopt,
                                        unit.weight / repeats[each.unit]});
  }
  std::vector<std::vector<Judged>> clusters;
  clusters.reserve(by_cluster.size());
  for (auto& [name, items] : by_cluster) clusters.push_back(std::move(items));

  const Estimate estimate = at_look(estimate_corrected(clusters, measure.range), measure.look, measure.range);
  Figure result{figure.metric, estimate.interval, measure};
  result.metric.name = corrected_name(result.metric.name);
  result.metric.details = {{"labelled", labelled.sum}};
  set_estimate(result.metric, estimate);
  return result;
}

}  // namespace

bool has_labels(const Run& run) {
  return std::ranges::any_of(run.rows, [](const Row& row) { return !row.labels.empty(); });
}

std::vector<Figure> corrected_figures(const Run& run, const std::vector<Figure>& figures) {
  if (!has_labels(run)) return {};
  const SuiteRegistry suites = suites_of(run);
  const Run relabelled = as_people_read(suites, run);
  std::vector<Figure> results;
  for (const Measure& truth : measures_of(relabelled)) {
    const auto figure = std::ranges::find_if(figures, [&](const Figure& each) {
      return each.metric.suite == truth.suite && each.metric.name == truth.name && each.metric.slice == truth.slice;
    });
    if (figure == figures.end() || !is_mean_of_replies(figure->measure)) continue;
    std::map<std::ptrdiff_t, double> truths;
    for (const Observation& each : truth.observations) {
      // A figure may leave a reply out, as bias does an "unknown" to a story that says who.
      if (each.total.count > 0) truths[each.row - relabelled.rows.data()] = each.total.sum;
    }
    if (auto result = corrected(suites.named(truth.suite), run, *figure, truths)) results.push_back(std::move(*result));
  }
  return results;
}

Plot corrected_plot(Plot plot) {
  plot.title += ", corrected by people's labels";
  plot.caption =
      "The judge's error, measured on a labelled random sample, is taken out of the figure and put into its interval.";
  plot.metric = corrected_name(plot.metric);
  return plot;
}

}  // namespace evenhand
