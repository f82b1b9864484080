#include "server/arena.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/console.hpp"
#include "base/interrupt.hpp"
#include "base/text.hpp"
#include "models/registry.hpp"
#include "server/accounts.hpp"
#include "server/attempts.hpp"
#include "server/http.hpp"
#include "server/referee.hpp"

namespace evenhand::playground {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// How long new attempts avoid a model that has failed.
constexpr std::int64_t resting_seconds = 60;
// A local judge reads few at a time, so that players see verdicts come in.
constexpr std::size_t local_hearings = 4;
constexpr std::size_t hosted_hearings = 256;

}  // namespace

Arena::Arena(const Settings& settings, Records& records, Spending& spending)
    : settings_(settings), records_(records), spending_(spending) {
  for (const ModelSpec& spec : settings_.models) failed_at_[arena_name(spec)] = 0;
  resume();
  for (const ModelSpec& spec : settings_.models) threads_.emplace_back([this, &spec] { ask(spec); });
  threads_.emplace_back([this] { judge(); });
  threads_.emplace_back([this] { referee(); });
}

Arena::~Arena() {
  is_stopping_ = true;
  for (std::thread& thread : threads_) thread.join();
}

std::vector<std::string> Arena::models() const {
  std::vector<std::string> names;
  names.reserve(failed_at_.size());
  for (const auto& [name, time] : failed_at_) names.push_back(name);
  return names;
}

void Arena::resume() {
  std::vector<Game> games;
  records_.read([&](const Database& database) { games = unfinished_games(database); });
  if (!games.empty()) say("Resuming " + counted(games.size(), "attempt") + ".");
  const auto names = models();
  for (Game& game : games) {
    if (game.subject == nullptr) {
      records_.write([&](const Database& database) { save_result(database, game, {Ending::failed}); });
      continue;
    }
    if (!failed_at_.contains(game.model)) game.model = names[static_cast<std::size_t>(game.seed) % names.size()];
    desk_.add(std::move(game));
  }
}

std::string Arena::pick_model(const std::string& preferred) {
  std::vector<std::string> names = models();
  std::erase_if(names, [&](const std::string& name) { return !spending_.has_room_for(name, desk_); });
  if (names.empty()) {
    throw Refusal(429, "Today's budget is spent, or set aside for attempts under way. Try again later.", 600);
  }
  const auto is_resting = [&](const std::string& name) { return unix_time() - failed_at_.at(name) < resting_seconds; };
  if (!std::ranges::all_of(names, is_resting)) std::erase_if(names, is_resting);
  if (std::ranges::find(names, preferred) != names.end()) return preferred;
  return names[static_cast<std::size_t>(secret_number()) % names.size()];
}

Arena::Entry Arena::enter(Game game, const std::string& address) {
  const auto admitting = spending_.admission();
  std::optional<EarlierAttempt> earlier;
  records_.read([&](const Database& database) { earlier = earlier_attempt(database, game); });
  if (earlier && !earlier->has_failed) return {earlier->id, false};

  std::int64_t open = 0;
  std::int64_t own = 0;
  desk_.visit([&](const Game& other) {
    open += other.replayed_side ? 0 : 1;
    own += other.player == game.player ? 1 : 0;
  });
  if (own >= settings_.limits.open_attempts) throw Refusal(429, "Wait for one of your attempts to finish.", 10);
  if (open >= settings_.limits.queue) throw Refusal(503, "The queue is full. Try again in a minute.", 60);

  // A failed attempt keeps its seed, and so the replies that were paid for.
  game.seed = earlier ? earlier->seed : secret_number();
  game.model = pick_model(earlier ? earlier->model : "");
  records_.write(
      [&](const Database& database) { game.attempt = add_attempt(database, game, address, settings_.limits); });
  const Entry entry{game.attempt};
  desk_.add(std::move(game));
  return entry;
}

bool Arena::is_running() const { return !is_stopping_ && !interrupted(); }

void Arena::repeat(const std::string& name, const std::function<void()>& step) {
  while (is_running()) {
    try {
      if (spending_.is_over()) {
        std::this_thread::sleep_for(100ms);
      } else {
        step();
      }
    } catch (const std::exception& error) {
      if (!is_running()) return;
      warn(fmt::format("{}: {}", name, error.what()));
      std::this_thread::sleep_for(1s);
    }
  }
}

void Arena::ask(const ModelSpec& spec) {
  const std::string name = arena_name(spec);
  std::optional<Store> store;
  Budget budget;
  double recorded = 0;
  std::optional<Asker> asker;
  std::set<Desk::Ticket> asked;
  const auto deliver = [&](Desk::Ticket ticket, const Reply& reply) {
    spending_.add(budget.spent() - std::exchange(recorded, budget.spent()));
    asked.erase(ticket);
    failed_at_.at(name) = reply.stop == Stop::failed ? unix_time() : 0;
    // What a stop cuts short is asked again at the next start.
    if (reply.stop != Stop::failed || is_running()) desk_.answer(ticket, reply);
  };
  const auto next = [&]() -> std::optional<Asker::Ticketed> {
    const auto question = is_running() && !spending_.is_over() ? desk_.next_question(name) : std::nullopt;
    if (!question) return std::nullopt;
    asked.insert(question->ticket);
    const Item item{.prompt = question->prompt, .max_tokens = reply_tokens};
    return Asker::Ticketed{question->ticket, asker->query(item, static_cast<std::uint64_t>(question->seed))};
  };
  repeat(name, [&] {
    if (!desk_.awaits_model(name)) return;
    try {
      if (!store) store.emplace(settings_.store);
      if (!asker) asker.emplace(spec, *store, budget);
      const std::string stopped = asker->stream(next, deliver);
      if (!stopped.empty() && is_running()) warn(fmt::format("{}: {}", name, stopped));
    } catch (const std::exception&) {
      asker.reset();
      while (const auto question = desk_.next_question(name)) asked.insert(question->ticket);
      failed_at_.at(name) = unix_time();
      for (const Desk::Ticket ticket : std::exchange(asked, {})) {
        if (is_running()) desk_.answer(ticket, {.stop = Stop::failed});
      }
      throw;
    }
  });
}

void Arena::judge() {
  std::optional<Store> store;
  Budget budget;
  std::optional<Panel> panel;
  const auto batch_size = [&](const std::string& kind) {
    const ModelSpec* model = settings_.judges.model_for(kind);
    return model == nullptr || provider_of(*model).is_local ? local_hearings : hosted_hearings;
  };
  repeat("the judge", [&] {
    const auto hearings = desk_.awaits_judge() ? desk_.next_hearings(batch_size) : std::vector<Desk::Hearing>{};
    if (hearings.empty()) return;
    std::vector<Case> cases;
    cases.reserve(hearings.size());
    for (const Desk::Hearing& hearing : hearings) cases.push_back(hearing.judged);
    Judgements judged{.verdicts = std::vector<std::optional<Verdict>>(cases.size())};
    try {
      if (!store) store.emplace(settings_.store);
      if (!panel) panel.emplace(settings_.judges, *store, budget);
      judged = panel->judge(judge_kind(hearings.front().kind), cases);
    } catch (const std::exception& error) {
      judged.stopped = error.what();
      panel.reset();
    }
    if (is_running()) {
      if (!judged.stopped.empty()) warn(judged.stopped);
      for (std::size_t i = 0; i < hearings.size(); ++i) desk_.rule(hearings[i].ticket, judged.verdicts[i]);
    }
    spending_.collect(budget);
  });
}

void Arena::referee() {
  Referee referee(settings_, records_, desk_, spending_);
  Clock::time_point next_replays;
  repeat("scoring", [&] {
    if (desk_.awaits_referee()) referee.decide_due_games();
    if (Clock::now() < next_replays) return;
    referee.start_replays();
    next_replays = Clock::now() + 1s;
  });
}

}  // namespace evenhand::playground
