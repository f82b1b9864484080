#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "domain/reply.hpp"
#include "domain/verdict.hpp"
#include "server/attempt.hpp"

namespace evenhand::playground {

// What a game is waiting for.
struct Wait {
  enum class Stage { model, judge, checks };

  Stage stage = Stage::model;
  // Whether other games have the model or the judge for now.
  bool is_in_line = false;
  // Whether one of its requests has failed, and is tried again.
  bool is_retrying = false;
  // Whether that model or judge has answered anyone since the server started.
  bool has_ever_answered = false;
  // How long it has sent nothing that this game was waiting on.
  std::chrono::seconds silence{};
};

// The games being played, and what each waits for: a model's reply, the judge's verdict, the checks of its prompt, or
// the referee. It calls no model and writes nothing, and any thread may use it. Older attempts go first, and replays
// last. A game that has been removed is passed over without complaint, since its player may cancel at any time.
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
    std::optional<Failure> failure;
  };

  // Starts its screening pairs.
  void add(Game game);
  // Starts its confirming pairs.
  void extend(std::uint64_t number);
  // Has its prompt checked, after which it is due again.
  void send_for_checks(std::uint64_t number);
  // Ends its work, and makes it due.
  void fail(std::uint64_t number, Failure failure);
  void remove(std::uint64_t number);

  std::optional<ReplyJob> next_reply_job(const std::string& model);
  // A failed reply, or no verdict, is tried again a few times before the game fails.
  void record_reply(const std::string& model, Ticket ticket, const Reply& reply);
  // Up to `most(kind)` jobs of one kind.
  std::vector<JudgeJob> next_judge_jobs(const std::function<std::size_t(const std::string& kind)>& most);
  void record_verdict(Ticket ticket, const std::optional<Verdict>& verdict);
  // The oldest game that awaits its checks, after waiting a little for one. It stays until they are recorded.
  std::optional<Due> next_to_check();
  void record_checks(std::uint64_t number, PromptChecks checks);
  // Each stays due until it is extended, sent for checks or removed.
  std::vector<Due> due() const;

  // Each returns whether there is such work, after waiting a little for some.
  bool awaits_model(const std::string& model);
  bool awaits_judge();
  bool awaits_referee();

  void visit(const std::function<void(const Game&)>& visitor) const;
  // Of the games that are not due. The visitor may not call the queue.
  void visit_waits(const std::function<void(std::uint64_t number, const Game&, const Wait&)>& visitor) const;
  // Nothing if the attempt is not being played.
  std::optional<std::pair<Game, Wait>> state_of(std::int64_t attempt) const;
  // Starts every silence afresh, after a pause that was no model's doing.
  void forget_silences();

 private:
  using Clock = std::chrono::steady_clock;
  // Each with the time before which it is not tried.
  using Tickets = std::map<Ticket, Clock::time_point>;

  // A model, the judge or the checks.
  struct Worker {
    Tickets jobs;
    std::optional<Clock::time_point> answered;
  };

  struct Entry {
    Game game;
    std::map<Ticket, int> faults;
    // Its jobs that a model, and the judge, have taken and not answered.
    int with_model = 0;
    int with_judge = 0;
    // When it last moved on.
    Clock::time_point moved = Clock::now();
  };

  void start_pairs(std::uint64_t number, std::size_t count);
  // Null if its game has gone, or has failed.
  Entry* entry_of(Ticket ticket);
  void retry(Ticket ticket, Worker& worker, Failure failure);
  void note_progress(Ticket ticket);
  void stop_work(std::uint64_t number, Failure failure);
  void drop_tickets(std::uint64_t number);
  Wait wait_of(std::uint64_t number, const Entry& entry) const;
  bool awaits(std::condition_variable& changed, const std::function<bool()>& has_work);

  mutable std::mutex mutex_;
  // For the workers, and for the referee and the checks, which have far less to wake for.
  std::condition_variable has_jobs_;
  std::condition_variable has_games_;
  std::map<std::uint64_t, Entry> games_;
  std::map<std::string, Worker> models_;
  Worker judge_;
  // Its tickets are games' numbers.
  Worker checker_;
  std::map<std::uint64_t, std::optional<Failure>> due_;
  // Above every attempt's id.
  std::uint64_t next_replay_ = std::uint64_t{1} << 50U;
};

}  // namespace evenhand::playground
