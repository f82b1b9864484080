#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/events.hpp"

namespace evenhand::python {

// Keeps a session's events until Python's thread comes for them, so that no C++ thread ever needs the GIL.
class Mailbox : public EventSink {
 public:
  // Whether it is a warning, and its text.
  using Line = std::pair<bool, std::string>;
  // A number for the work, its label, how much is done of how much, whether these are bytes, and whether it has ended.
  using Status = std::tuple<std::size_t, std::string, std::uint64_t, std::uint64_t, bool, bool>;

  Mailbox();
  ~Mailbox() override;
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  void notice(std::string_view line) override;
  void warning(std::string_view line) override;
  std::unique_ptr<ProgressListener> begin(const ProgressStart& work) override;

  // Readable after `wake`. Python waits on it in its own way, so Ctrl-C and the interpreter's exit work as ever.
  int descriptor() const { return descriptor_; }
  void wake() const;

  std::vector<Line> take_lines();
  // Work that has ended is given once.
  std::vector<Status> take_progress();

 private:
  struct Work;
  class Listener;

  int descriptor_;
  std::mutex mutex_;
  std::vector<Line> lines_;
  std::vector<std::shared_ptr<Work>> work_;
  std::size_t begun_ = 0;
};

}  // namespace evenhand::python
