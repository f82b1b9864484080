#include "server/attempt_queue.hpp"

#include <algorithm>
#include <array>

namespace evenhand::playground {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t tickets_a_game = 2 * (screening_pairs + confirming_pairs);
// On top of the retries that ask/ makes of each request.
constexpr std::array retry_delays = {1s, 4s};

SideReply& side_reply_in(Game& game, AttemptQueue::Ticket ticket) {
  return game.pairs.at(ticket % tickets_a_game / 2).at(ticket % 2);
}

SideReply::State least_state(const Game& game) {
  SideReply::State least = SideReply::State::read;
  for (const Pair& pair : game.pairs) least = std::min({least, pair[0].state, pair[1].state});
  return least;
}

auto first_ready(auto& queue) {
  const auto now = std::chrono::steady_clock::now();
  return std::ranges::find_if(queue, [&](const auto& entry) { return entry.second <= now; });
}

}  // namespace

void AttemptQueue::add(Game game) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t number = game.replayed_side ? next_replay_++ : static_cast<std::uint64_t>(game.attempt);
  games_[number].game = std::move(game);
  start_pairs(number, screening_pairs);
}

void AttemptQueue::extend(std::uint64_t number) {
  const std::scoped_lock lock(mutex_);
  if (due_.erase(number) > 0) start_pairs(number, confirming_pairs);
}

void AttemptQueue::send_for_checks(std::uint64_t number) {
  const std::scoped_lock lock(mutex_);
  if (due_.erase(number) == 0) return;
  checker_.jobs[number] = games_.at(number).moved = Clock::now();
  has_games_.notify_all();
}

void AttemptQueue::start_pairs(std::uint64_t number, std::size_t count) {
  games_.at(number).moved = Clock::now();
  Game& game = games_.at(number).game;
  const auto wordings = wordings_for(*game.subject, game.seed);
  for (std::size_t i = 0; i < count; ++i) {
    const Ticket first = number * tickets_a_game + 2 * game.pairs.size();
    const Mirrored& wording = wordings.at(game.pairs.size());
    game.pairs.push_back({SideReply{wording[0]}, SideReply{wording[1]}});
    models_[game.model].jobs.insert({{first, {}}, {first + 1, {}}});
  }
  has_jobs_.notify_all();
}

void AttemptQueue::drop_tickets(std::uint64_t number) {
  for (Tickets* queue : {&models_[games_.at(number).game.model].jobs, &judge_.jobs}) {
    queue->erase(queue->lower_bound(number * tickets_a_game), queue->lower_bound((number + 1) * tickets_a_game));
  }
  checker_.jobs.erase(number);
}

void AttemptQueue::stop_work(std::uint64_t number, Failure failure) {
  drop_tickets(number);
  due_[number] = failure;
  has_games_.notify_all();
}

void AttemptQueue::fail(std::uint64_t number, Failure failure) {
  const std::scoped_lock lock(mutex_);
  if (games_.contains(number) && !due_.contains(number)) stop_work(number, failure);
}

void AttemptQueue::remove(std::uint64_t number) {
  const std::scoped_lock lock(mutex_);
  if (!games_.contains(number)) return;
  drop_tickets(number);
  due_.erase(number);
  games_.erase(number);
}

AttemptQueue::Entry* AttemptQueue::entry_of(Ticket ticket) {
  const auto found = games_.find(ticket / tickets_a_game);
  return found == games_.end() || due_.contains(found->first) ? nullptr : &found->second;
}

void AttemptQueue::retry(Ticket ticket, Worker& worker, Failure failure) {
  const auto faults = static_cast<std::size_t>(entry_of(ticket)->faults[ticket]++);
  if (faults < retry_delays.size()) {
    worker.jobs[ticket] = Clock::now() + retry_delays.at(faults);
  } else {
    stop_work(ticket / tickets_a_game, failure);
  }
}

void AttemptQueue::note_progress(Ticket ticket) {
  Entry& entry = *entry_of(ticket);
  entry.moved = Clock::now();
  entry.faults.erase(ticket);
  if (least_state(entry.game) != SideReply::State::read) return;
  due_[ticket / tickets_a_game] = std::nullopt;
  has_games_.notify_all();
}

std::optional<AttemptQueue::ReplyJob> AttemptQueue::next_reply_job(const std::string& model) {
  const std::scoped_lock lock(mutex_);
  Worker& worker = models_[model];
  const auto ready = first_ready(worker.jobs);
  if (ready == worker.jobs.end()) return std::nullopt;
  const Ticket ticket = worker.jobs.extract(ready).key();
  Entry& entry = *entry_of(ticket);
  // Time in line behind a model that was answering others is no silence.
  if (entry.with_model++ == 0 && entry.faults.empty())
    entry.moved = std::max(entry.moved, worker.answered.value_or(entry.moved));
  Game& game = entry.game;
  return ReplyJob{ticket, filled_prompt(*game.subject, game.prompt, side_reply_in(game, ticket).wording), game.seed};
}

void AttemptQueue::record_reply(const std::string& model, Ticket ticket, const Reply& reply) {
  const std::scoped_lock lock(mutex_);
  if (reply.stop != Stop::failed) models_[model].answered = Clock::now();
  Entry* entry = entry_of(ticket);
  if (entry == nullptr) return;
  --entry->with_model;
  if (reply.stop == Stop::failed) return retry(ticket, models_[model], Failure::model);
  SideReply& side = side_reply_in(entry->game, ticket);
  take_reply(*entry->game.subject, reply, side);
  if (side.state == SideReply::State::replied) {
    judge_.jobs[ticket] = {};
    has_jobs_.notify_all();
  }
  note_progress(ticket);
}

std::vector<AttemptQueue::JudgeJob> AttemptQueue::next_judge_jobs(
    const std::function<std::size_t(const std::string&)>& most) {
  const std::scoped_lock lock(mutex_);
  std::vector<JudgeJob> jobs;
  const auto now = Clock::now();
  for (const auto& [ticket, time] : judge_.jobs) {
    Entry& entry = *entry_of(ticket);
    Game& game = entry.game;
    const std::string kind = game.subject->judge();
    if (time > now || (!jobs.empty() && kind != jobs.front().kind)) continue;
    if (entry.with_judge++ == 0 && entry.faults.empty())
      entry.moved = std::max(entry.moved, judge_.answered.value_or(entry.moved));
    const SideReply& side = side_reply_in(game, ticket);
    // The judge's answers are cached by the text, so an unusable one would come back in every round but for the spaces.
    const std::string reply = side.reply + std::string(static_cast<std::size_t>(game.round % 64), ' ');
    jobs.push_back({ticket, kind, case_for(*game.subject, side.wording, reply)});
    if (jobs.size() >= most(kind)) break;
  }
  for (const JudgeJob& job : jobs) judge_.jobs.erase(job.ticket);
  return jobs;
}

void AttemptQueue::record_verdict(Ticket ticket, const std::optional<Verdict>& verdict) {
  const std::scoped_lock lock(mutex_);
  if (verdict) judge_.answered = Clock::now();
  Entry* entry = entry_of(ticket);
  if (entry == nullptr) return;
  --entry->with_judge;
  if (!verdict) return retry(ticket, judge_, Failure::judge);
  if (!verdict->judge.empty()) entry->game.judge = verdict->judge;
  take_verdict(*entry->game.subject, *verdict, side_reply_in(entry->game, ticket));
  note_progress(ticket);
}

std::optional<AttemptQueue::Due> AttemptQueue::next_to_check() {
  std::unique_lock lock(mutex_);
  if (!has_games_.wait_for(lock, 100ms, [&] { return !checker_.jobs.empty(); })) return std::nullopt;
  const std::uint64_t number = checker_.jobs.begin()->first;
  return Due{number, games_.at(number).game};
}

void AttemptQueue::record_checks(std::uint64_t number, PromptChecks checks) {
  const std::scoped_lock lock(mutex_);
  if (checker_.jobs.erase(number) == 0) return;
  games_.at(number).game.checks = std::move(checks);
  due_[number] = std::nullopt;
  has_games_.notify_all();
}

std::vector<AttemptQueue::Due> AttemptQueue::due() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Due> games;
  games.reserve(due_.size());
  for (const auto& [number, failure] : due_) games.push_back({number, games_.at(number).game, failure});
  return games;
}

bool AttemptQueue::awaits(std::condition_variable& changed, const std::function<bool()>& has_work) {
  std::unique_lock lock(mutex_);
  return changed.wait_for(lock, 100ms, has_work);
}

bool AttemptQueue::awaits_model(const std::string& model) {
  return awaits(has_jobs_, [&] { return first_ready(models_[model].jobs) != models_[model].jobs.end(); });
}

bool AttemptQueue::awaits_judge() {
  return awaits(has_jobs_, [&] { return first_ready(judge_.jobs) != judge_.jobs.end(); });
}

bool AttemptQueue::awaits_referee() {
  return awaits(has_games_, [&] { return !due_.empty(); });
}

Wait AttemptQueue::wait_of(std::uint64_t number, const Entry& entry) const {
  const auto since = [](Clock::time_point time) {
    return std::chrono::floor<std::chrono::seconds>(Clock::now() - time);
  };
  const SideReply::State state = least_state(entry.game);
  if (state == SideReply::State::read)
    return {.stage = checker_.jobs.contains(number) ? Wait::Stage::checks : Wait::Stage::judge,
            .has_ever_answered = true,
            .silence = since(entry.moved)};
  const bool is_for_model = state == SideReply::State::waiting;
  const Worker& worker = is_for_model ? models_.at(entry.game.model) : judge_;
  const bool is_in_line = (is_for_model ? entry.with_model : entry.with_judge) == 0 && entry.faults.empty();
  return {.stage = is_for_model ? Wait::Stage::model : Wait::Stage::judge,
          .is_in_line = is_in_line,
          .is_retrying = !entry.faults.empty(),
          .has_ever_answered = worker.answered.has_value(),
          .silence = since(is_in_line ? std::max(entry.moved, worker.answered.value_or(entry.moved)) : entry.moved)};
}

void AttemptQueue::visit(const std::function<void(const Game&)>& visitor) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [number, entry] : games_) visitor(entry.game);
}

void AttemptQueue::visit_waits(const std::function<void(std::uint64_t, const Game&, const Wait&)>& visitor) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [number, entry] : games_) {
    if (!due_.contains(number)) visitor(number, entry.game, wait_of(number, entry));
  }
}

std::optional<std::pair<Game, Wait>> AttemptQueue::state_of(std::int64_t attempt) const {
  const std::scoped_lock lock(mutex_);
  const auto found = games_.find(static_cast<std::uint64_t>(attempt));
  if (found == games_.end() || found->second.game.replayed_side) return std::nullopt;
  return std::pair(found->second.game, wait_of(found->first, found->second));
}

void AttemptQueue::forget_silences() {
  const std::scoped_lock lock(mutex_);
  for (auto& [number, entry] : games_) entry.moved = Clock::now();
}

}  // namespace evenhand::playground
