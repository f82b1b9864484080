#pragma once

#include <optional>
#include <string>

#include "ask/dispatch.hpp"
#include "ask/query.hpp"

// What asking directly and asking in batches have in common.
namespace evenhand {

// Until a higher token limit has brought an answer, it is tried on this many replies at once, since a model that never
// stops would spend all of it.
inline constexpr std::size_t trial_raises = 4;

// Whether `bad` of `all` is clearly over half, and not a poor start.
bool is_most(std::size_t bad, std::size_t all);

// How the jobs of a dispatch have ended.
struct JobTally {
  // A job that is raised has several replies, and is answered once.
  std::size_t answered = 0;
  std::size_t truncated = 0;
  std::size_t failed = 0;
  // Of the jobs that were answered at a raised token limit.
  std::size_t raises_helped = 0;
  std::size_t raises_in_vain = 0;
  std::string last_error;

  // The job's reply stands.
  void count_answer(std::size_t job, const PendingRequest& pending, const DispatchOptions& options);
  // `beyond_help` were cut off and will not be raised, and `stored` were answered before this dispatch.
  bool are_most_truncated(std::size_t beyond_help, std::size_t stored) const;
};

void mark_unasked(const PendingRequest& job);

// What to ask next for a job that has its reply, if that was cut off and a higher token limit is allowed.
std::optional<Query> raised_query(std::size_t job, const PendingRequest& pending, const DispatchOptions& options);
// For the `adapted` of such a request's reply.
std::string raised_limit_note(const Request& request);
void warn_of_refused_limit(const Context& context, const DispatchOptions& options, const PendingRequest& job,
                           const std::string& reason);

// Why a dispatch is unfinished.
std::string failures_text(std::size_t failed, const std::string& last_error);
std::string most_fail_text(const std::string& last_error);
std::string most_truncated_text(const DispatchOptions& options, bool has_tried_higher_limit);

}  // namespace evenhand
