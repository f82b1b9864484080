#pragma once

#include <filesystem>
#include <string>

#include "base/context.hpp"

namespace evenhand::python {

// A function can change in ways that its fingerprint does not show, so each call asks such a judge afresh. Only a call
// that did not finish hands its verdicts on, to the same call, by leaving this nonce in a file.
class JudgeNonce {
 public:
  // Takes up the file's nonce, and says so, or writes a new one there.
  JudgeNonce(const Context& context, std::filesystem::path file, const std::string& judge);

  const std::string& text() const { return text_; }
  bool is_resumed() const { return is_resumed_; }
  void discard() const;

 private:
  std::filesystem::path file_;
  bool is_resumed_;
  std::string text_;
};

}  // namespace evenhand::python
