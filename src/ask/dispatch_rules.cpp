#include "ask/dispatch_rules.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"

namespace evenhand {

bool is_most(std::size_t bad, std::size_t all) {
  const auto count = static_cast<double>(all);
  return all >= 16 && static_cast<double>(bad) > count / 2 + 1.5 * std::sqrt(count);
}

void JobTally::count_answer(std::size_t job, const PendingRequest& pending, const DispatchOptions& options) {
  const bool is_truncated = options.is_truncated && options.is_truncated(job, *pending.reply);
  if (is_truncated) ++truncated;
  if (pending.is_raised) ++(is_truncated ? raises_in_vain : raises_helped);
  ++answered;
}

bool JobTally::are_most_truncated(std::size_t beyond_help, std::size_t stored) const {
  return is_most(truncated + beyond_help, answered + beyond_help + stored);
}

void mark_unasked(const PendingRequest& job) { *job.reply = {.text = unasked_text, .stop = Stop::failed}; }

std::optional<Query> raised_query(std::size_t job, const PendingRequest& pending, const DispatchOptions& options) {
  const bool needs_more =
      options.needs_higher_limit && options.needs_higher_limit(job, *pending.request, *pending.reply);
  return needs_more ? with_higher_limit(pending.cache_key, *pending.request) : std::nullopt;
}

std::string raised_limit_note(const Request& request) {
  return fmt::format("the token limit was raised to {} for replies that were cut off", with_commas(request.max_tokens));
}

void warn_of_refused_limit(const Context& context, const DispatchOptions& options, const PendingRequest& job,
                           const std::string& reason) {
  context.warn(fmt::format("{}: a token limit of {} was refused, so replies that need it stay cut off: {}",
                           options.label, with_commas(job.request->max_tokens), reason));
}

std::string failures_text(std::size_t failed, const std::string& last_error) {
  return fmt::format("{} failed. The last error: {}", counted(failed, "request"), last_error);
}

std::string most_fail_text(const std::string& last_error) {
  return "most requests fail (--keep-going asks the rest all the same). The last error: " + last_error;
}

std::string most_truncated_text(const DispatchOptions& options, bool has_tried_higher_limit) {
  return fmt::format("most replies are truncated{}. {}, or add --keep-going",
                     has_tried_higher_limit ? ", and a higher token limit was tried" : "", options.truncation_advice);
}

}  // namespace evenhand
