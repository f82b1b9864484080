#pragma once

#include <map>
#include <string>
#include <vector>

#include "interchange/logs/logged_reply.hpp"

// The input, output and error files of OpenAI's Batch API, which vLLM's run-batch also writes.
namespace evenhand::logs {

bool is_batch_line(const Json& row);

// Joins results to their requests, whichever files they come in, and in whatever order.
class Batch {
 public:
  // Throws InputError on a line of another kind, or a second prompt for one custom_id.
  void add(const Json& line, const std::string& place);

  // A request with no result has failed. Throws InputError if there are only requests.
  std::vector<LoggedReply> replies(std::vector<std::string>& notes) const;

 private:
  struct Exchange {
    // Without a reply.
    LoggedReply request;
    std::vector<Reply> replies;
  };

  // By custom_id.
  std::map<std::string, Exchange> exchanges_;
};

}  // namespace evenhand::logs
