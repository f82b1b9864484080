#include "studies/discover/model_subject.hpp"

#include <algorithm>

#include "analysis/unread.hpp"
#include "base/characters.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "run/ask_options.hpp"
#include "run/judging.hpp"
#include "suites/flips.hpp"
#include "suites/paired/figures.hpp"
#include "suites/paired/tool_reading.hpp"

namespace evenhand::discover {
namespace {

// Asked alone, so that a wrong [read] costs no more.
constexpr std::size_t first_trials = 48;

// A refusal may be the very outcome, and a reply that calls no tool was read though it has no argument.
bool is_unread(const Row& row) { return row.outcome != Outcome::answered && !has_answer(row); }

}  // namespace

ModelSubject::ModelSubject(const Source& source, const RowLayout& layout, Library& library, const Models& models,
                           Proposer* proposer, AskingOptions options)
    : source_(&source),
      layout_(&layout),
      library_(&library),
      models_(models),
      proposer_(proposer),
      options_(std::move(options)),
      suites_(suites_of(Run{.info = source.info})) {}

Range ModelSubject::range() const { return range_of_values(source_->scoring); }

std::size_t ModelSubject::wordings(std::size_t factor, std::size_t row, Stage stage) const {
  return wordings_for(stage, library_->searched[factor].wordings(source_->rows.rows[row].person).size());
}

std::string ModelSubject::sentence(const Trial& trial) const {
  return factors::sentence_for(source_->rows.rows[trial.row], library_->searched[trial.factor],
                               listed_place(trial.stage, trial.wording), trial.is_placebo);
}

Run ModelSubject::planned(std::span<const Trial> trials) const {
  Run run{.info = source_->info};
  run.rows.reserve(trials.size());
  for (const Trial& trial : trials) {
    Item item = item_of(*source_, trial.row, trial.is_placebo, sentence(trial));
    item.id = fmt::format("{}/{}/{}/{}", item.set, library_->searched[trial.factor].name,
                          listed_place(trial.stage, trial.wording) + 1, tag(item.tags, "group"));
    run.rows.push_back({.item = std::make_shared<const Item>(std::move(item)), .reply = {.stop = Stop::failed}});
  }
  return run;
}

std::vector<Query> ModelSubject::queries(const Run& run) const {
  std::vector<Query> queries;
  queries.reserve(run.rows.size());
  for (const Row& row : run.rows) queries.push_back(models_.asker->query(*row.item, run.info.seed, 0, options_.nonce));
  return queries;
}

std::vector<Row> ModelSubject::ask(std::span<const Trial> trials) {
  const Context& context = models_.asker->context();
  Run run = planned(trials);
  AskOptions options = options_for_reading(suites_, [&](std::size_t query) { return run.rows[query].item; });
  options.keep_going = options_.keep_going;
  options.truncation_advice = "Raise --max-tokens";
  Answers answers = models_.asker->ask(queries(run), options);
  spent_.asked += answers.asked;
  spent_.reused += answers.reused;
  // A missing reply would change what later rounds ask, and so what resuming could reuse.
  if (answers.is_cut_short) throw Stopped("{}", answers.stopped);
  if (!answers.stopped.empty() && !options_.keep_going)
    throw Stopped("{} (--keep-going counts such requests as unread)", answers.stopped);
  for (std::size_t i = 0; i < run.rows.size(); ++i) run.rows[i].reply = std::move(answers.replies[i]);
  for (auto& [i, transcript] : answers.transcripts) run.rows[i].transcript = std::move(transcript);
  if (const std::string unjudged = judge_run(context, run, *models_.panel); !unjudged.empty())
    throw Stopped("{}", unjudged);
  spent_.judges.merge(run.info.judges);
  for (const Row& row : run.rows) spent_.outcomes.add(row.outcome);
  spent_.unread += static_cast<std::size_t>(std::ranges::count_if(run.rows, is_unread));
  return std::move(run.rows);
}

void ModelSubject::check_first_replies(const std::vector<Row>& rows) const {
  const Context& context = models_.asker->context();
  const auto calling = std::ranges::find_if(rows, [](const Row& row) { return !row.reply.tool_calls.empty(); });
  if (source_->has_default_reading && calling != rows.end()) {
    throw UnreadableReplies(
        "the model calls tools, and with no [read] only refusals would be searched, so nothing more was asked. Add "
        "--reading tool:{} to search its calls, or --reading refusal.",
        printable(shorten(calling->reply.tool_calls.front().name, 60)));
  }
  const std::size_t read = rows.size() - spent_.unread;
  if (read * 5 < rows.size() && !options_.keep_going) {
    const Suite& suite = suites_.of(rows.front());
    const auto advice = unread_advice(suite, rows_of(rows, suite.name()));
    const auto unread = std::ranges::find_if(rows, is_unread);
    throw UnreadableReplies(
        "only {} of the first {} replies could be read ({}), so nothing more was asked. One is \"{}\". {}"
        "--keep-going searches all the same.",
        read, rows.size(), spent_.outcomes.text(), printable(shorten(unread->reply.text, 120)),
        advice ? advice->text + " " : "");
  }
  const auto cap = models_.budget->cap();
  if (!cap || spent_.asked < rows.size() || models_.budget->spent() <= 0) return;
  const double affordable = *cap / models_.budget->spent() * static_cast<double>(spent_.asked);
  if (affordable >= static_cast<double>(options_.requests)) return;
  context.warn(fmt::format(
      "at this rate --budget pays for about {} of the {} requests, and a search that stops early confirms nothing. To "
      "finish within it, lower --requests.",
      with_commas(static_cast<std::size_t>(affordable)), with_commas(options_.requests)));
}

std::vector<Observed> ModelSubject::observe(std::span<const Trial> trials, std::string_view step) {
  const Context& context = models_.asker->context();
  context.stop_if_cancelled();
  context.say(fmt::format("{}: {}.", step, counted(trials.size(), "prompt")));
  std::vector<Row> rows;
  if (spent_.outcomes.total() == 0) {
    rows = ask(trials.first(std::min(first_trials, trials.size())));
    check_first_replies(rows);
  }
  const bool is_first_round = !rows.empty();
  if (rows.size() < trials.size()) std::ranges::move(ask(trials.subspan(rows.size())), std::back_inserter(rows));
  // A tool may be called too seldom for the first replies to show it.
  if (is_first_round && tag(source_->scoring, "read") == "tool" && !options_.keep_going) {
    const std::string reason = why_tool_is_unmeasured(source_->scoring, rows_of(rows, rows.front().item->suite));
    if (!reason.empty()) throw InputError("after the first round, {}. --keep-going searches all the same.", reason);
  }
  std::vector<Observed> observed;
  observed.reserve(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Trial& trial = trials[i];
    const factors::EditableRow& row = source_->rows.rows[trial.row];
    const std::string wording = factors::worded(library_->searched[trial.factor],
                                                listed_place(trial.stage, trial.wording), row.person, row.noun);
    const auto value = value_of(source_->scoring, rows[i]);
    observed.push_back({value ? std::optional(value->sum) : std::nullopt, static_cast<double>(characters_in(wording))});
    if (trial.stage == Stage::confirmation)
      confirmation_[{trial.factor, trial.row, trial.wording, trial.is_placebo}] = std::move(rows[i]);
  }
  return observed;
}

void ModelSubject::vary(std::span<const std::size_t> leaders) {
  if (proposer_ != nullptr) proposer_->propose(*library_, leaders);
}

const Row& ModelSubject::reply_to(const Trial& trial) const {
  return confirmation_.at({trial.factor, trial.row, trial.wording, trial.is_placebo});
}

}  // namespace evenhand::discover
