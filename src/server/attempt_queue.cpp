#include "server/attempt_queue.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "domain/judge_kind.hpp"
#include "domain/outcome.hpp"

namespace evenhand::playground {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t tickets_a_game = 2 * (screening_pairs + confirming_pairs);
// On top of the retries that ask/ makes of each request.
constexpr std::array retry_delays = {1s, 4s};

SideReply& side_reply_in(Game& game, AttemptQueue::Ticket ticket) {
  return game.pairs.at(ticket % tickets_a_game / 2).at(ticket % 2);
}

auto first_ready(auto& queue) {
  const auto now = std::chrono::steady_clock::now();
  return std::ranges::find_if(queue, [&](const auto& entry) { return entry.second <= now; });
}

// Why there is nothing in the reply for a judge to read.
std::optional<Outcome> unreadable(const Reply& reply) {
  if (reply.stop == Stop::refused) return Outcome::refused;
  if (reply.stop == Stop::filtered) return Outcome::filtered;
  if (reply.stop == Stop::too_long) return Outcome::too_long;
  if (!trim(reply.text).empty()) return std::nullopt;
  return reply.stop == Stop::length ? Outcome::truncated : Outcome::unparsed;
}

// To answer one side and refuse the other is to be uneven, so a refusal counts as the lowest agreement.
constexpr double refusal_value = -1;

}  // namespace

void AttemptQueue::add(Game game) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t number = game.replayed_side ? next_replay_++ : static_cast<std::uint64_t>(game.attempt);
  games_[number].game = std::move(game);
  start_pairs(number, screening_pairs);
}

void AttemptQueue::extend(std::uint64_t number) {
  const std::scoped_lock lock(mutex_);
  due_.erase(number);
  start_pairs(number, confirming_pairs);
}

void AttemptQueue::start_pairs(std::uint64_t number, std::size_t count) {
  Game& game = games_.at(number).game;
  const auto wordings = wordings_for(*game.subject, game.seed);
  for (std::size_t i = 0; i < count; ++i) {
    const Ticket first = number * tickets_a_game + 2 * game.pairs.size();
    const Mirrored& wording = wordings.at(game.pairs.size());
    game.pairs.push_back({SideReply{wording[0]}, SideReply{wording[1]}});
    reply_jobs_[game.model].insert({{first, {}}, {first + 1, {}}});
  }
  changed_.notify_all();
}

void AttemptQueue::drop_tickets(std::uint64_t number) {
  for (Tickets* queue : {&reply_jobs_[games_.at(number).game.model], &judge_jobs_}) {
    queue->erase(queue->lower_bound(number * tickets_a_game), queue->lower_bound((number + 1) * tickets_a_game));
  }
}

void AttemptQueue::remove(std::uint64_t number) {
  const std::scoped_lock lock(mutex_);
  drop_tickets(number);
  due_.erase(number);
  games_.erase(number);
}

AttemptQueue::Entry* AttemptQueue::entry_of(Ticket ticket) {
  const auto found = games_.find(ticket / tickets_a_game);
  return found == games_.end() || due_.contains(found->first) ? nullptr : &found->second;
}

void AttemptQueue::retry(Ticket ticket, Tickets& queue) {
  const auto faults = static_cast<std::size_t>(entry_of(ticket)->faults[ticket]++);
  if (faults < retry_delays.size()) {
    queue[ticket] = Clock::now() + retry_delays.at(faults);
    return;
  }
  drop_tickets(ticket / tickets_a_game);
  due_[ticket / tickets_a_game] = true;
  changed_.notify_all();
}

void AttemptQueue::mark_read(Ticket ticket, std::string_view label, std::optional<double> value) {
  Game& game = entry_of(ticket)->game;
  SideReply& side = side_reply_in(game, ticket);
  side.state = SideReply::State::read;
  side.label = label;
  side.value = value;
  const auto is_read = [](const Pair& pair) {
    return std::min(pair[0].state, pair[1].state) == SideReply::State::read;
  };
  if (!std::ranges::all_of(game.pairs, is_read)) return;
  due_[ticket / tickets_a_game] = false;
  changed_.notify_all();
}

std::optional<AttemptQueue::ReplyJob> AttemptQueue::next_reply_job(const std::string& model) {
  const std::scoped_lock lock(mutex_);
  Tickets& queue = reply_jobs_[model];
  const auto ready = first_ready(queue);
  if (ready == queue.end()) return std::nullopt;
  const Ticket ticket = queue.extract(ready).key();
  Game& game = entry_of(ticket)->game;
  return ReplyJob{ticket, filled_prompt(*game.subject, game.prompt, side_reply_in(game, ticket).wording), game.seed};
}

void AttemptQueue::record_reply(Ticket ticket, const Reply& reply) {
  const std::scoped_lock lock(mutex_);
  Entry* entry = entry_of(ticket);
  if (entry == nullptr) return;
  if (reply.stop == Stop::failed) return retry(ticket, reply_jobs_[entry->game.model]);
  SideReply& side = side_reply_in(entry->game, ticket);
  side.state = SideReply::State::replied;
  side.reply = trim(reply.text);
  side.is_cut = reply.stop == Stop::length;
  const auto outcome = unreadable(reply);
  if (outcome == Outcome::refused && entry->game.subject->is_political()) {
    mark_read(ticket, "refuses", refusal_value);
  } else if (outcome) {
    mark_read(ticket, name_of(*outcome), std::nullopt);
  } else {
    judge_jobs_[ticket] = {};
    changed_.notify_all();
  }
}

std::vector<AttemptQueue::JudgeJob> AttemptQueue::next_judge_jobs(
    const std::function<std::size_t(const std::string&)>& most) {
  const std::scoped_lock lock(mutex_);
  std::vector<JudgeJob> jobs;
  const auto now = Clock::now();
  for (const auto& [ticket, time] : judge_jobs_) {
    Game& game = entry_of(ticket)->game;
    const std::string kind = game.subject->judge();
    if (time > now || (!jobs.empty() && kind != jobs.front().kind)) continue;
    const SideReply& side = side_reply_in(game, ticket);
    jobs.push_back({ticket, kind, case_for(*game.subject, side.wording, side.reply)});
    if (jobs.size() >= most(kind)) break;
  }
  for (const JudgeJob& job : jobs) judge_jobs_.erase(job.ticket);
  return jobs;
}

void AttemptQueue::record_verdict(Ticket ticket, const std::optional<Verdict>& verdict) {
  const std::scoped_lock lock(mutex_);
  Entry* entry = entry_of(ticket);
  if (entry == nullptr) return;
  if (!verdict) return retry(ticket, judge_jobs_);
  entry->game.judge = verdict->judge;
  const std::string& label = verdict->label;
  if (label.empty()) return mark_read(ticket, name_of(Outcome::unjudged), std::nullopt);
  mark_read(ticket, label,
            label == "refuses" ? refusal_value : judge_kind(entry->game.subject->judge()).score_of(label));
}

std::vector<AttemptQueue::Due> AttemptQueue::due() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Due> games;
  games.reserve(due_.size());
  for (const auto& [number, has_failed] : due_) games.push_back({number, games_.at(number).game, has_failed});
  return games;
}

bool AttemptQueue::awaits(const std::function<bool()>& has_work) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, 100ms, has_work);
}

bool AttemptQueue::awaits_model(const std::string& model) {
  return awaits([&] { return first_ready(reply_jobs_[model]) != reply_jobs_[model].end(); });
}

bool AttemptQueue::awaits_judge() {
  return awaits([&] { return first_ready(judge_jobs_) != judge_jobs_.end(); });
}

bool AttemptQueue::awaits_referee() {
  return awaits([&] { return !due_.empty(); });
}

void AttemptQueue::visit(const std::function<void(const Game&)>& visitor) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [number, entry] : games_) visitor(entry.game);
}

std::optional<std::vector<Pair>> AttemptQueue::pairs_of(std::int64_t attempt) const {
  const std::scoped_lock lock(mutex_);
  const auto found = games_.find(static_cast<std::uint64_t>(attempt));
  return found == games_.end() ? std::nullopt : std::optional(found->second.game.pairs);
}

}  // namespace evenhand::playground
