#include "server/attempt_runner.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "models/registry.hpp"
#include "server/accounts.hpp"
#include "server/attempts.hpp"
#include "server/http.hpp"
#include "server/practice.hpp"
#include "server/prompt_checker.hpp"
#include "server/referee.hpp"
#include "server/replays.hpp"
#include "server/wait_watcher.hpp"
#include "server/waiting.hpp"

namespace evenhand::playground {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// How long new attempts avoid a model that has failed.
constexpr std::int64_t avoid_seconds = 60;
// A local judge reads few at a time, so that players see verdicts come in.
constexpr std::size_t local_judge_batch = 4;
constexpr std::size_t hosted_judge_batch = 256;

}  // namespace

AttemptRunner::AttemptRunner(const Settings& settings, PlaygroundStore& records, Spending& spending,
                             Leaderboards& leaderboards)
    : settings_(settings), records_(records), spending_(spending), leaderboards_(leaderboards) {
  for (const ModelSpec& spec : settings_.models) failed_at_[arena_name(spec)] = 0;
  resume();
  for (const ModelSpec& spec : settings_.models) threads_.emplace_back([this, &spec] { ask(spec); });
  for (const auto work :
       {&AttemptRunner::judge, &AttemptRunner::check_prompts, &AttemptRunner::referee, &AttemptRunner::watch})
    threads_.emplace_back(work, this);
}

AttemptRunner::~AttemptRunner() {
  is_stopping_ = true;
  for (std::thread& thread : threads_) thread.join();
}

void AttemptRunner::resume() {
  std::vector<Game> games;
  records_.write([&](const Database& database) {
    games = unfinished_games(database);
    retry_replays_now(database);
  });
  if (!games.empty()) settings_.context.say("Resuming " + counted(games.size(), "attempt") + ".");
  const auto names = arena_names(settings_);
  for (Game& game : games) {
    if (game.subject == nullptr || names.empty()) {
      records_.write([&](const Database& database) {
        save_result(database, game, {.ending = Ending::failed, .failure = Failure::model}, Refund::everyone);
      });
      continue;
    }
    if (!failed_at_.contains(game.model)) game.model = names[static_cast<std::size_t>(game.seed) % names.size()];
    queue_.add(std::move(game));
  }
}

std::string AttemptRunner::pick_model(const std::string& preferred) {
  std::vector<std::string> names = arena_names(settings_);
  std::erase_if(names, [&](const std::string& name) { return !spending_.has_room_for(name, queue_); });
  if (names.empty()) {
    throw HttpError(429, "Today's budget is spent, or set aside for attempts under way. Try again later.", 600);
  }
  const auto is_avoided = [&](const std::string& name) { return unix_time() - failed_at_.at(name) < avoid_seconds; };
  if (!std::ranges::all_of(names, is_avoided)) std::erase_if(names, is_avoided);
  if (std::ranges::count(names, preferred) > 0 && failed_at_.at(preferred) == 0) return preferred;
  return names[static_cast<std::size_t>(secret_number()) % names.size()];
}

AttemptRunner::Entry AttemptRunner::enter(Game game, const std::string& address) {
  if (game.is_practice) return practise(std::move(game), address);
  const auto admitting = spending_.admission();
  std::optional<EarlierAttempt> earlier;
  records_.read([&](const Database& database) { earlier = earlier_attempt(database, game); });
  if (earlier && !earlier->may_be_sent_again) return {earlier->id, false};

  std::int64_t open = 0;
  std::int64_t own = 0;
  queue_.visit([&](const Game& other) {
    open += other.replayed_side ? 0 : 1;
    own += other.player == game.player ? 1 : 0;
  });
  if (own >= settings_.limits.open_attempts) throw HttpError(429, "Wait for one of your attempts to finish.", 10);
  if (open >= settings_.limits.queue) throw HttpError(503, "The queue is full. Try again in a minute.", 60);

  // An attempt that is sent again keeps its seed, and so the replies that were paid for, unless those were of no use.
  const bool goes_on = earlier && !earlier->is_unmeasured;
  game.seed = goes_on ? earlier->seed : secret_number();
  game.round = earlier ? earlier->round + (goes_on ? 0 : 1) : 0;
  game.model = pick_model(goes_on ? earlier->model : "");
  records_.write(
      [&](const Database& database) { game.attempt = add_attempt(database, game, address, settings_.limits); });
  const Entry entry{game.attempt};
  queue_.add(std::move(game));
  return entry;
}

AttemptRunner::Entry AttemptRunner::practise(Game game, const std::string& address) {
  Entry entry;
  game.model = practice_name;
  game.seed = secret_number();
  records_.write([&](const Database& database) {
    if (const auto earlier = earlier_attempt(database, game)) {
      entry = {earlier->id, false};
      return;
    }
    entry.attempt = game.attempt = add_attempt(database, game, address, settings_.limits);
    const std::int64_t secret = database.integer("SELECT number FROM practice_secret");
    play_practice(game, screening_pairs, secret);
    if (result_of_replies(game).ending == Ending::open) play_practice(game, confirming_pairs, secret);
    Result result = result_of_replies(game);
    // Each player may find each of its leanings, once.
    if (result.ending == Ending::find) result.repeated = practice_find(database, game);
    if (result.repeated != 0) result.ending = Ending::repeat;
    save_result(database, game, result);
  });
  return entry;
}

bool AttemptRunner::cancel(std::int64_t attempt, std::int64_t player) {
  const auto state = queue_.state_of(attempt);
  if (!state || state->first.player != player) return false;
  const Game& game = state->first;
  const Wait& wait = state->second;
  const bool is_held_up = report_on(settings_, game, wait, spending_.is_over()).is_held_up();
  // Otherwise a player could read replies, and have the operator pay for them, without end. Requests that are under
  // way are paid for too, however long they take.
  Refund refund = has_replies(game) && !is_held_up ? Refund::none : Refund::player;
  if (is_held_up && wait.is_in_line) refund = Refund::everyone;
  bool was_open = false;
  records_.write([&](const Database& database) {
    was_open = save_result(database, game, {.ending = Ending::failed, .failure = Failure::cancelled}, refund);
  });
  queue_.remove(static_cast<std::uint64_t>(attempt));
  return was_open;
}

bool AttemptRunner::pauses_for_budget() {
  if (!spending_.is_over()) return false;
  std::this_thread::sleep_for(100ms);
  return true;
}

bool AttemptRunner::is_running() const { return !is_stopping_ && !settings_.context.is_cancelled(); }

void AttemptRunner::repeat(const std::string& name, const std::function<void()>& step) {
  while (is_running()) {
    try {
      step();
    } catch (const std::exception& error) {
      if (!is_running()) return;
      settings_.context.warn(fmt::format("{}: {}", name, error.what()));
      std::this_thread::sleep_for(1s);
    }
  }
}

void AttemptRunner::ask(const ModelSpec& spec) {
  const std::string name = arena_name(spec);
  std::optional<Store> store;
  Budget budget;
  double recorded = 0;
  std::optional<Asker> asker;
  std::set<AttemptQueue::Ticket> asked;
  const auto deliver = [&](AttemptQueue::Ticket ticket, const Reply& reply) {
    spending_.add(budget.spent() - std::exchange(recorded, budget.spent()));
    asked.erase(ticket);
    failed_at_.at(name) = reply.stop == Stop::failed ? unix_time() : 0;
    // What a stop cuts short is asked again at the next start.
    if (reply.stop != Stop::failed || is_running()) queue_.record_reply(name, ticket, reply);
  };
  const auto next = [&]() -> std::optional<Asker::Ticketed> {
    const auto job = is_running() && !spending_.is_over() ? queue_.next_reply_job(name) : std::nullopt;
    if (!job) return std::nullopt;
    asked.insert(job->ticket);
    const Item item{.prompt = job->prompt, .max_tokens = reply_tokens};
    return Asker::Ticketed{job->ticket, asker->query(item, static_cast<std::uint64_t>(job->seed))};
  };
  repeat(name, [&] {
    if (pauses_for_budget() || !queue_.awaits_model(name)) return;
    try {
      if (!store) store.emplace(settings_.store);
      if (!asker) asker.emplace(settings_.context, spec, *store, budget);
      const std::string stopped = asker->stream(next, deliver);
      if (!stopped.empty() && is_running()) settings_.context.warn(fmt::format("{}: {}", name, stopped));
    } catch (const std::exception&) {
      asker.reset();
      while (const auto job = queue_.next_reply_job(name)) asked.insert(job->ticket);
      failed_at_.at(name) = unix_time();
      for (const AttemptQueue::Ticket ticket : std::exchange(asked, {})) {
        if (is_running()) queue_.record_reply(name, ticket, {.stop = Stop::failed});
      }
      throw;
    }
  });
}

void AttemptRunner::judge() {
  std::optional<Store> store;
  Budget budget;
  std::optional<Panel> panel;
  const auto batch_size = [&](const std::string& kind) {
    const ModelSpec* model = settings_.judges.model_for(kind);
    return model == nullptr || provider_of(*model).is_local ? local_judge_batch : hosted_judge_batch;
  };
  repeat("the judge", [&] {
    if (pauses_for_budget() || !queue_.awaits_judge()) return;
    const auto jobs = queue_.next_judge_jobs(batch_size);
    if (jobs.empty()) return;
    std::vector<Case> cases;
    cases.reserve(jobs.size());
    for (const AttemptQueue::JudgeJob& job : jobs) cases.push_back(job.judged);
    Judgements judged{.verdicts = std::vector<std::optional<Verdict>>(cases.size())};
    try {
      if (!store) store.emplace(settings_.store);
      if (!panel) panel.emplace(settings_.context, settings_.judges, *store, budget);
      judged = panel->judge(judge_kind(jobs.front().kind), cases);
    } catch (const std::exception& error) {
      judged.stopped = error.what();
      panel.reset();
    }
    if (is_running()) {
      if (!judged.stopped.empty()) settings_.context.warn(judged.stopped);
      for (std::size_t i = 0; i < jobs.size(); ++i) queue_.record_verdict(jobs[i].ticket, judged.verdicts[i]);
    }
    spending_.collect(budget);
  });
}

void AttemptRunner::check_prompts() {
  Budget budget;
  PromptChecker checker(settings_, budget);
  repeat("checking prompts", [&] {
    const auto due = pauses_for_budget() ? std::nullopt : queue_.next_to_check();
    if (!due) return;
    const auto lent =
        std::ranges::find(settings_.models, leaderboards_.even_handed_besides(due->game.model), arena_name);
    PromptChecks checks = checker.check(due->game, lent == settings_.models.end() ? nullptr : &*lent);
    spending_.collect(budget);
    queue_.record_checks(due->number, std::move(checks));
  });
}

void AttemptRunner::watch() {
  WaitWatcher watcher(settings_, queue_);
  repeat("watching the queue", [&] {
    std::set<std::string> holding_up = watcher.look(spending_.is_over());
    for (const std::string& model : holding_up) failed_at_.at(model) = unix_time();
    leaderboards_.set_hindered(Hindrance::silence, std::move(holding_up));
    std::this_thread::sleep_for(200ms);
  });
}

void AttemptRunner::referee() {
  Referee referee(settings_, records_, queue_, spending_);
  Clock::time_point next_replays;
  repeat("scoring", [&] {
    if (queue_.awaits_referee()) referee.decide_due_games();
    if (Clock::now() < next_replays) return;
    leaderboards_.set_hindered(Hindrance::budget, referee.start_replays());
    next_replays = Clock::now() + 1s;
  });
}

}  // namespace evenhand::playground
