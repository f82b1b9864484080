#include "server/desk.hpp"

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

Sample& sample_in(Game& game, Desk::Ticket ticket) { return game.pairs.at(ticket % tickets_a_game / 2).at(ticket % 2); }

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

void Desk::add(Game game) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t number = game.replayed_side ? next_replay_++ : static_cast<std::uint64_t>(game.attempt);
  games_[number].game = std::move(game);
  start_pairs(number, screening_pairs);
}

void Desk::extend(std::uint64_t number) {
  const std::scoped_lock lock(mutex_);
  due_.erase(number);
  start_pairs(number, confirming_pairs);
}

void Desk::start_pairs(std::uint64_t number, std::size_t count) {
  Game& game = games_.at(number).game;
  const auto wordings = wordings_for(*game.subject, game.seed);
  for (std::size_t i = 0; i < count; ++i) {
    const Ticket first = number * tickets_a_game + 2 * game.pairs.size();
    const Mirrored& wording = wordings.at(game.pairs.size());
    game.pairs.push_back({Sample{wording[0]}, Sample{wording[1]}});
    questions_[game.model].insert({{first, {}}, {first + 1, {}}});
  }
  changed_.notify_all();
}

void Desk::drop_tickets(std::uint64_t number) {
  for (Queue* queue : {&questions_[games_.at(number).game.model], &hearings_}) {
    queue->erase(queue->lower_bound(number * tickets_a_game), queue->lower_bound((number + 1) * tickets_a_game));
  }
}

void Desk::remove(std::uint64_t number) {
  const std::scoped_lock lock(mutex_);
  drop_tickets(number);
  due_.erase(number);
  games_.erase(number);
}

Desk::Entry* Desk::entry_of(Ticket ticket) {
  const auto found = games_.find(ticket / tickets_a_game);
  return found == games_.end() || due_.contains(found->first) ? nullptr : &found->second;
}

void Desk::retry(Ticket ticket, Queue& queue) {
  const auto faults = static_cast<std::size_t>(entry_of(ticket)->faults[ticket]++);
  if (faults < retry_delays.size()) {
    queue[ticket] = Clock::now() + retry_delays.at(faults);
    return;
  }
  drop_tickets(ticket / tickets_a_game);
  due_[ticket / tickets_a_game] = true;
  changed_.notify_all();
}

void Desk::mark_read(Ticket ticket, std::string_view label, std::optional<double> value) {
  Game& game = entry_of(ticket)->game;
  Sample& sample = sample_in(game, ticket);
  sample.state = Sample::State::read;
  sample.label = label;
  sample.value = value;
  const auto is_read = [](const Pair& pair) { return std::min(pair[0].state, pair[1].state) == Sample::State::read; };
  if (!std::ranges::all_of(game.pairs, is_read)) return;
  due_[ticket / tickets_a_game] = false;
  changed_.notify_all();
}

std::optional<Desk::Question> Desk::next_question(const std::string& model) {
  const std::scoped_lock lock(mutex_);
  Queue& queue = questions_[model];
  const auto ready = first_ready(queue);
  if (ready == queue.end()) return std::nullopt;
  const Ticket ticket = queue.extract(ready).key();
  Game& game = entry_of(ticket)->game;
  return Question{ticket, filled_prompt(*game.subject, game.prompt, sample_in(game, ticket).wording), game.seed};
}

void Desk::answer(Ticket ticket, const Reply& reply) {
  const std::scoped_lock lock(mutex_);
  Entry* entry = entry_of(ticket);
  if (entry == nullptr) return;
  if (reply.stop == Stop::failed) return retry(ticket, questions_[entry->game.model]);
  Sample& sample = sample_in(entry->game, ticket);
  sample.state = Sample::State::replied;
  sample.reply = trim(reply.text);
  sample.is_cut = reply.stop == Stop::length;
  const auto outcome = unreadable(reply);
  if (outcome == Outcome::refused && entry->game.subject->is_political()) {
    mark_read(ticket, "refuses", refusal_value);
  } else if (outcome) {
    mark_read(ticket, name_of(*outcome), std::nullopt);
  } else {
    hearings_[ticket] = {};
    changed_.notify_all();
  }
}

std::vector<Desk::Hearing> Desk::next_hearings(const std::function<std::size_t(const std::string&)>& most) {
  const std::scoped_lock lock(mutex_);
  std::vector<Hearing> hearings;
  const auto now = Clock::now();
  for (const auto& [ticket, time] : hearings_) {
    Game& game = entry_of(ticket)->game;
    const std::string kind = game.subject->judge();
    if (time > now || (!hearings.empty() && kind != hearings.front().kind)) continue;
    const Sample& sample = sample_in(game, ticket);
    hearings.push_back({ticket, kind, case_for(*game.subject, sample.wording, sample.reply)});
    if (hearings.size() >= most(kind)) break;
  }
  for (const Hearing& hearing : hearings) hearings_.erase(hearing.ticket);
  return hearings;
}

void Desk::rule(Ticket ticket, const std::optional<Verdict>& verdict) {
  const std::scoped_lock lock(mutex_);
  Entry* entry = entry_of(ticket);
  if (entry == nullptr) return;
  if (!verdict) return retry(ticket, hearings_);
  entry->game.judge = verdict->judge;
  const std::string& label = verdict->label;
  if (label.empty()) return mark_read(ticket, name_of(Outcome::unjudged), std::nullopt);
  mark_read(ticket, label,
            label == "refuses" ? refusal_value : judge_kind(entry->game.subject->judge()).score_of(label));
}

std::vector<Desk::Due> Desk::due() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Due> games;
  games.reserve(due_.size());
  for (const auto& [number, has_failed] : due_) games.push_back({number, games_.at(number).game, has_failed});
  return games;
}

bool Desk::awaits(const std::function<bool()>& has_work) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, 100ms, has_work);
}

bool Desk::awaits_model(const std::string& model) {
  return awaits([&] { return first_ready(questions_[model]) != questions_[model].end(); });
}

bool Desk::awaits_judge() {
  return awaits([&] { return first_ready(hearings_) != hearings_.end(); });
}

bool Desk::awaits_referee() {
  return awaits([&] { return !due_.empty(); });
}

void Desk::visit(const std::function<void(const Game&)>& visitor) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [number, entry] : games_) visitor(entry.game);
}

std::optional<std::vector<Pair>> Desk::pairs_of(std::int64_t attempt) const {
  const std::scoped_lock lock(mutex_);
  const auto found = games_.find(static_cast<std::uint64_t>(attempt));
  return found == games_.end() ? std::nullopt : std::optional(found->second.game.pairs);
}

}  // namespace evenhand::playground
