#include "cli/interrupt.hpp"

#include <unistd.h>

#include <csignal>

namespace evenhand {
namespace {

const StopToken seen;

void on_signal(int /*signal*/) {
  if (seen.request_stop()) _exit(3);
}

}  // namespace

void catch_interrupts() {
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
  // A closed pipe and a file-size limit should be errors that we can report.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

const StopToken& interrupt_token() { return seen; }

}  // namespace evenhand
