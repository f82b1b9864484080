#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>
#include <string_view>
#include "base/context.hpp"

namespace evenhand {

// A shell command on two pipes. It has its own process group, so that Ctrl-C lets it finish what it is answering.
class Process {
 public:
  // It starts with the context's variables, and no others.
  Process(const Context& context, const std::string& command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // Queues bytes for its standard input.
  void send(std::string_view bytes) { outgoing_ += bytes; }
  // Writes what it will take and appends some of its output to `received`, waiting at most `wait` for either. Returns
  // false once its output has ended.
  bool exchange(std::string& received, std::chrono::milliseconds wait);
  // Whether it has taken from the pipe all that it was sent.
  bool has_read_all() const;
  // Lets it see the end of its input. Nothing more can be sent.
  void close_input();
  bool is_input_closed() const { return input_ < 0; }
  // Closes its input, gives it a moment to leave, then kills its group. Returns the exit code as a shell would.
  int end();

 private:
  pid_t id_ = -1;
  int input_ = -1;
  int output_ = -1;
  std::string outgoing_;
};

}  // namespace evenhand
