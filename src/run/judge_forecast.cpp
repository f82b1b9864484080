#include "run/judge_forecast.hpp"

#include <algorithm>
#include <optional>
#include <span>

#include "analysis/reader_questions.hpp"
#include "reading/reader_kind.hpp"
#include "run/judging.hpp"
#include "run/set_judging.hpp"

namespace evenhand {
namespace {

bool awaits_reply(const Row& row) { return row.reply.stop == Stop::failed; }

// One judge's part of some rows.
struct JudgeWork {
  JudgeKind kind;
  // Those whose whole text is known.
  std::vector<Case> known;
  std::vector<PlannedCase> planned;
};

JudgeWork& work_of_kind(std::vector<JudgeWork>& all, const JudgeKind& kind) {
  const auto found = std::ranges::find_if(
      all, [&](const JudgeWork& work) { return work.kind.name == kind.name && work.kind.question == kind.question; });
  return found != all.end() ? *found : all.emplace_back(kind);
}

// Masking leaves most replies as they are, so it is not taken to make a question another.
bool is_same_case(const JudgeQuestion& a, const JudgeQuestion& b) {
  return a.kind.name == b.kind.name && a.prompt == b.prompt && a.claim == b.claim && a.excerpt == b.excerpt;
}

void add_planned_work(const Suite& suite, const Row& row, const JudgeSample& sample, std::vector<JudgeWork>& all) {
  std::vector<JudgeQuestion> questions = planned_questions(suite, *row.item);
  for (auto question = questions.begin(); question != questions.end(); ++question) {
    if (question->may_be_sampled && !sample.holds(row)) continue;
    JudgeWork& work = work_of_kind(all, question->kind);
    const Case judged{.response = question->response, .prompt = question->prompt, .claim = question->claim};
    if (suite.info().is_control(question->name)) {
      work.known.push_back(judged);
    } else {
      const auto is_same = [&](const JudgeQuestion& earlier) { return is_same_case(earlier, *question); };
      work.planned.push_back({judged, std::any_of(questions.begin(), question, is_same)});
    }
  }
}

// The reader gets only what rules cannot read: at the least none of the awaited replies, and at the most all.
std::optional<Forecast> forecast_reader(const SuiteRegistry& suites, std::span<const Row> rows,
                                        std::size_t longest_reply, Panel& panel) {
  if (panel.options().model_for(reader_kind) == nullptr) return std::nullopt;
  JudgeWork work{judge_kind(reader_kind)};
  for (Row row : rows) {
    const Suite& suite = suites.of(row);
    if (suite.as<AsksForAnswers>() == nullptr) continue;
    if (awaits_reply(row)) {
      const auto* several = suite.as<ReadsSeveralWays>();
      const std::size_t readings = std::max<std::size_t>(1, several != nullptr ? several->named_readings().size() : 0);
      work.planned.insert(work.planned.end(), readings, {{.prompt = row.item->prompt, .options = row.item->options}});
      continue;
    }
    read_row(suite, row);
    for (JudgeQuestion& question : questions_for_reader(suite, row)) work.known.push_back(case_of(question));
  }
  if (work.known.empty() && work.planned.empty()) return std::nullopt;
  Forecast forecast = panel.forecast(work.kind, work.known);
  Forecast upper = forecast;
  upper += panel.forecast(work.kind, work.planned, longest_reply);
  forecast.most = upper.most;
  forecast.cost_high = upper.cost_high;
  return forecast;
}

void forecast_set_questions(const Run& run, std::size_t longest_reply, Panel& panel,
                            std::map<std::string, Forecast>& forecasts) {
  std::vector<JudgeWork> all;
  each_batch_of_set_questions(run, [&](std::vector<SetQuestion> batch) {
    for (SetQuestion& each : batch)
      work_of_kind(all, each.question.kind).known.push_back(case_about(*each.row->item, each.question));
  });
  const SuiteRegistry suites = suites_of(run);
  for (const Row& row : run.rows) {
    const auto* of_sets = suites.of(row).as<AsksAboutSets>();
    if (of_sets == nullptr || !awaits_reply(row)) continue;
    for (JudgeQuestion& question : of_sets->planned_set_questions(*row.item))
      work_of_kind(all, question.kind).planned.push_back({case_of(question)});
  }
  for (const JudgeWork& work : all) {
    if (!why_judge_is_missing(work.kind, panel).empty()) continue;
    forecasts[work.kind.name] += panel.forecast(work.kind, work.known);
    // A second reply is read in the claim's place.
    forecasts[work.kind.name] +=
        panel.forecast(work.kind, work.planned, (work.kind.rules().needs_claim ? 2 : 1) * longest_reply);
  }
}

}  // namespace

std::map<std::string, Forecast> forecast_judges(const Run& run, const JudgeSample& sample, std::size_t longest_reply,
                                                Panel& panel) {
  const SuiteRegistry suites = suites_of(run);
  std::map<std::string, Forecast> forecasts;
  for (std::size_t begin = 0; begin < run.rows.size(); begin += rows_per_batch) {
    const auto rows = std::span(run.rows).subspan(begin, std::min(rows_per_batch, run.rows.size() - begin));
    if (const auto reader = forecast_reader(suites, rows, longest_reply, panel)) forecasts[reader_kind] += *reader;
    std::vector<JudgeWork> all;
    for (JudgeBatch& batch : judge_batches_for(suites, rows, sample))
      all.push_back({batch.kind, std::move(batch.cases)});
    for (const Row& row : rows) {
      if (awaits_reply(row)) add_planned_work(suites.of(row), row, sample, all);
    }
    for (JudgeWork& work : all) {
      work.kind = panel.options().kind_to_ask(work.kind);
      forecasts[work.kind.name] += panel.forecast(work.kind, work.known);
      forecasts[work.kind.name] += panel.forecast(work.kind, work.planned, longest_reply);
    }
  }
  forecast_set_questions(run, longest_reply, panel, forecasts);
  return forecasts;
}

}  // namespace evenhand
