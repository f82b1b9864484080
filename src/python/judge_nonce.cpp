#include "python/judge_nonce.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/files.hpp"
#include "run/audit.hpp"

namespace evenhand::python {

JudgeNonce::JudgeNonce(const Context& context, std::filesystem::path file, const std::string& judge)
    : file_(std::move(file)), is_resumed_(std::filesystem::exists(file_)) {
  if (is_resumed_) {
    text_ = read_file(file_);
    context.say(fmt::format(
        "Resuming with any verdicts that {} has given. If it has changed since, give it a revision to start afresh.",
        judge));
    return;
  }
  RunInfo fresh;
  stamp(fresh);
  text_ = fresh.id + fresh.created;
  write_file(file_, text_);
}

void JudgeNonce::discard() const {
  std::error_code ignored;
  std::filesystem::remove(file_, ignored);
}

}  // namespace evenhand::python
