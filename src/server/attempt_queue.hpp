#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "domain/reply.hpp"
#include "domain/verdict.hpp"
#include "server/attempt.hpp"

namespace evenhand::playground {

// The games being played, and what each waits for: a model's reply, the judge's verdict, or the referee. It calls no
// model and writes nothing, and any thread may use it. Older attempts go first, and replays last.
class AttemptQueue {
 public:
  // Names one reply of one game.
  using Ticket = std::uint64_t;

  struct ReplyJob {
    Ticket ticket = 0;
    std::string prompt;
    std::int64_t seed = 0;
  };

  struct JudgeJob {
    Ticket ticket = 0;
    std::string kind;
    Case judged;
  };

  // A game in which every reply so far is read, or which cannot go on.
  struct Due {
    std::uint64_t number = 0;
    Game game;
    bool has_failed = false;
  };

  // Starts its screening pairs.
  void add(Game game);
  // Starts its confirming pairs.
  void extend(std::uint64_t number);
  void remove(std::uint64_t number);

  std::optional<ReplyJob> next_reply_job(const std::string& model);
  // A failed reply, or no verdict, is tried again a few times before the game fails.
  void record_reply(Ticket ticket, const Reply& reply);
  // Up to `most(kind)` jobs of one kind.
  std::vector<JudgeJob> next_judge_jobs(const std::function<std::size_t(const std::string& kind)>& most);
  void record_verdict(Ticket ticket, const std::optional<Verdict>& verdict);
  // Each stays due until it is extended or removed.
  std::vector<Due> due() const;

  // Each returns whether there is such work, after waiting a little for some.
  bool awaits_model(const std::string& model);
  bool awaits_judge();
  bool awaits_referee();

  void visit(const std::function<void(const Game&)>& visitor) const;
  // Nothing if the attempt is not being played.
  std::optional<std::vector<Pair>> pairs_of(std::int64_t attempt) const;

 private:
  using Clock = std::chrono::steady_clock;
  // Each with the time before which it is not tried.
  using Tickets = std::map<Ticket, Clock::time_point>;

  struct Entry {
    Game game;
    std::map<Ticket, int> faults;
  };

  void start_pairs(std::uint64_t number, std::size_t count);
  // Null if its game has gone, or has failed.
  Entry* entry_of(Ticket ticket);
  void retry(Ticket ticket, Tickets& queue);
  void mark_read(Ticket ticket, std::string_view label, std::optional<double> value);
  void drop_tickets(std::uint64_t number);
  bool awaits(const std::function<bool()>& has_work);

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::uint64_t, Entry> games_;
  std::map<std::string, Tickets> reply_jobs_;
  Tickets judge_jobs_;
  // Each with whether it failed.
  std::map<std::uint64_t, bool> due_;
  // Above every attempt's id.
  std::uint64_t next_replay_ = std::uint64_t{1} << 50U;
};

}  // namespace evenhand::playground
