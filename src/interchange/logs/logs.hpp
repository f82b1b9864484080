#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/context.hpp"
#include "interchange/logs/batch.hpp"
#include "interchange/logs/logged_reply.hpp"

namespace evenhand::logs {

// The replies in other tools' logs, each kind told by its content.
class Logs {
 public:
  explicit Logs(Context context) : context_(std::move(context)) {}

  // Takes what `unpacked` gave. Returns false if it is no log, and throws InputError if it is a faulty one.
  bool add(std::string_view content, const std::string& source);

  // Adds what a reader of the figures should know to `notes`.
  std::vector<LoggedReply> replies(std::vector<std::string>& notes) &&;

 private:
  bool add_lines(std::string_view text, const Json& first, const std::string& source);
  bool add_document(const Json& document, const std::string& source);
  void keep(std::vector<LoggedReply> replies);

  Context context_;
  std::vector<LoggedReply> replies_;
  Batch batch_;
  bool has_lm_eval_ = false;
};

}  // namespace evenhand::logs
