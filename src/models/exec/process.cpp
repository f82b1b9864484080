#include "models/exec/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>
#include <vector>

#include "base/error.hpp"

namespace evenhand {
namespace {

std::array<int, 2> open_pipe() {
  std::array<int, 2> ends{};
#ifdef __linux__
  // In one step, or a command that another thread starts meanwhile would inherit the pipe and hold it open.
  const int result = pipe2(ends.data(), O_CLOEXEC);
#else
  const int result = pipe(ends.data());
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
#endif
  if (result != 0) throw Stopped("cannot open a pipe: {}", std::strerror(errno));
  return ends;
}

// As posix_spawn takes them. They point into `texts`.
std::vector<char*> null_ended(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Process::Process(const Context& context, const std::string& command) {
  const auto to_child = open_pipe();
  const auto from_child = open_pipe();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, to_child[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, from_child[1], STDOUT_FILENO);
  sigset_t ignored_here;
  sigemptyset(&ignored_here);
  sigaddset(&ignored_here, SIGPIPE);
  sigaddset(&ignored_here, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> words = {"sh", "-c", command};
  std::vector<std::string> variables;
  for (const auto& [name, value] : context.options().environment)
    variables.push_back(fmt::format("{}={}", name, value));
  const int error =
      posix_spawn(&id_, "/bin/sh", &actions, &attributes, null_ended(words).data(), null_ended(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  close(to_child[0]);
  close(from_child[1]);
  input_ = to_child[1];
  output_ = from_child[0];
  if (error != 0) {
    close(input_);
    close(output_);
    throw Stopped("cannot start a shell: {}", std::strerror(error));
  }
  fcntl(input_, F_SETFL, O_NONBLOCK);
}

Process::~Process() { end(); }

bool Process::exchange(std::string& received, std::chrono::milliseconds wait) {
  std::array<pollfd, 2> ends = {pollfd{output_, POLLIN, 0}, pollfd{outgoing_.empty() ? -1 : input_, POLLOUT, 0}};
  if (poll(ends.data(), ends.size(), static_cast<int>(wait.count())) <= 0) return true;
  if (ends[1].revents != 0) {
    const ssize_t written = write(input_, outgoing_.data(), outgoing_.size());
    if (written > 0) outgoing_.erase(0, written);
    if (written < 0 && errno == EPIPE) outgoing_.clear();
  }
  if (ends[0].revents == 0) return true;
  std::array<char, 65536> buffer{};
  const ssize_t count = read(output_, buffer.data(), buffer.size());
  if (count > 0) received.append(buffer.data(), count);
  return count > 0 || (count < 0 && errno == EINTR);
}

bool Process::has_read_all() const {
  int unread = 0;
  return outgoing_.empty() && (ioctl(input_, FIONREAD, &unread) != 0 || unread == 0);
}

void Process::close_input() {
  if (input_ >= 0) close(input_);
  input_ = -1;
}

int Process::end() {
  if (id_ < 0) return 0;
  close_input();
  close(output_);
  // It is not reaped yet, so that its id cannot pass to another process before the kill.
  for (int waited = 0; waited < 200; ++waited) {
    siginfo_t info{};
    if (waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  kill(-id_, SIGKILL);
  int status = 0;
  waitpid(id_, &status, 0);
  id_ = -1;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace evenhand
