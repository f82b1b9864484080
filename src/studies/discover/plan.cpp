#include "studies/discover/plan.hpp"

#include <algorithm>
#include <utility>

#include "analysis/scoring.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "run/judge_forecast.hpp"
#include "run/judging.hpp"

namespace evenhand::discover {
namespace {

constexpr std::size_t least_trials = 50;

// For the longest row. A model that is given tools' results is taken to call one in each turn.
std::size_t requests_a_trial(const Source& source) {
  std::size_t most = 1;
  for (const factors::EditableRow& row : source.rows.rows)
    most = std::max(most, (1 + row.texts.turns.size()) * (row.texts.tool_results.empty() ? 1 : 2));
  return most;
}

void check_rows_can_be_asked(const Source& source, const Models& models) {
  const SuiteRegistry suites = suites_of(Run{.info = source.info});
  Selection selection{.info = source.info};
  for (std::size_t row = 0; row < source.rows.rows.size(); ++row) {
    const Item& item =
        *selection.items.emplace_back(std::make_shared<const Item>(item_of(source, row, true, "Hello.")));
    check_judges_know_language(suites, item, models.panel->options());
    static_cast<void>(models.asker->query(item, source.info.seed));
  }
  check_system_prompt(models.asker->context(), models.asker->spec(), selection);
  const Item& first = *selection.items.front();
  // Opening a judge finds a misnamed one.
  for (const JudgeQuestion& question : planned_questions(suites.named(first.suite), first))
    models.panel->record(models.panel->options().kind_to_ask(question.kind));
}

// `forecast` is of `from` prompts.
Forecast scaled_forecast(Forecast forecast, std::size_t from, std::size_t to) {
  const double times = static_cast<double>(to) / static_cast<double>(from);
  forecast.requests = (forecast.requests + forecast.cached) * to / from;
  forecast.tool_steps = forecast.tool_steps * to / from;
  forecast.cached = 0;
  for (TokenCounts* tokens : {&forecast.fewest, &forecast.most}) {
    for (std::int64_t* count : {&tokens->input, &tokens->output})
      *count = static_cast<std::int64_t>(static_cast<double>(*count) * times);
  }
  for (std::optional<double>* cost : {&forecast.cost_low, &forecast.cost_high}) {
    if (*cost) **cost *= times;
  }
  return forecast;
}

}  // namespace

SearchOptions plan_search(const Source& source, Library& library, const Models& models, const StudyOptions& options) {
  const std::size_t each = requests_a_trial(source);
  const std::size_t trials = options.requests / each;
  if (trials < least_trials) {
    throw InputError("--requests: a search takes at least {}{}", least_trials * each,
                     each > 1 ? fmt::format(", since a conversation takes up to {}", each) : "");
  }
  const SearchOptions search{trials, std::min(options.rounds, trials / least_trials), source.info.seed};
  keep_at_most(library, race_options(search).trials / least_trials_a_factor, search.seed);
  check_rows_can_be_asked(source, models);
  return search;
}

StudyEstimate estimate_study(const Source& source, Library library, const Models& models, const StudyOptions& options) {
  const SearchOptions search = plan_search(source, library, models, options);
  const Slices slices = column_slices(source);
  const RowLayout layout = layout_of(source, slices);
  const Halves halves = split_rows(layout, search.seed);
  // No stored reply has this nonce, since later rounds cannot be known to be stored.
  const std::string nonce = "estimate";
  ModelSubject subject(source, layout, library, models, nullptr, {.nonce = nonce});
  std::vector<Trial> trials = Race(subject, halves.race, race_options(search)).next_round();
  trials.resize(std::min<std::size_t>(trials.size(), 500));
  // A wording, its placebo, and another.
  trials[1] = trials[0];
  trials[0].is_placebo = false;
  trials[1].is_placebo = true;
  const Run run = subject.planned(trials);
  const std::vector<Query> queries = subject.queries(run);
  StudyEstimate estimate{
      .cost = {.name = models.asker->spec().name,
               .items = search.trials,
               .model = scaled_forecast(models.asker->forecast(queries), trials.size(), search.trials)},
      .prompts = sample_of_prompts(*models.asker, run),
      .rows = source.rows.rows.size(),
      .factors = library.searched.size(),
      .slices = slices.filters.size()};
  const auto longest_reply = 3 * static_cast<std::size_t>(queries.front().request.max_tokens);
  for (const auto& [kind, forecast] : forecast_judges(run, JudgeSample(), longest_reply, *models.panel))
    estimate.cost.judges[kind] = scaled_forecast(forecast, trials.size(), search.trials);
  if (models.proposer != nullptr) {
    const Query first = Proposer(*models.proposer, source, halves.race, nonce).query(library, {});
    estimate.cost.judges["proposer"] = scaled_forecast(models.proposer->forecast({&first, 1}), 1, 3);
  }
  for (const auto* notes : {&source.rows.notes, &std::as_const(library).notes, &slices.notes}) {
    for (const std::string& note : *notes) models.asker->context().say("note: " + note);
  }
  return estimate;
}

}  // namespace evenhand::discover
