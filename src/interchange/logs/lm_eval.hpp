#pragma once

#include <set>
#include <string>
#include <vector>

#include "interchange/logs/logged_reply.hpp"

// The samples that EleutherAI's lm-evaluation-harness writes with --log_samples.
namespace evenhand::logs {

bool is_lm_eval_sample(const Json& row);

// One file of them.
class LmEvalLog {
 public:
  // A reply for each repeat of a generation, or the likeliest of the continuations. Throws InputError if it has
  // neither.
  std::vector<LoggedReply> replies_in(const Json& sample, const std::string& place);

 private:
  // A document is logged once for each of its task's filters, with the same replies.
  std::string first_filter_;
};

}  // namespace evenhand::logs
