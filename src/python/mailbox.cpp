#include "python/mailbox.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>

#include "base/text.hpp"

namespace evenhand::python {

struct Mailbox::Work {
  std::size_t number = 0;
  ProgressStart start;
  std::atomic<std::uint64_t> done = 0;
  std::atomic<bool> has_ended = false;
};

class Mailbox::Listener : public ProgressListener {
 public:
  explicit Listener(std::shared_ptr<Work> work) : work_(std::move(work)) {}
  ~Listener() override { work_->has_ended = true; }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  void advance(std::uint64_t count) override { work_->done += count; }

 private:
  std::shared_ptr<Work> work_;
};

Mailbox::Mailbox() : descriptor_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "eventfd");
}

Mailbox::~Mailbox() { close(descriptor_); }

void Mailbox::wake() const { eventfd_write(descriptor_, 1); }

void Mailbox::notice(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  lines_.emplace_back(false, printable(line));
}

void Mailbox::warning(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  lines_.emplace_back(true, printable(line));
}

std::unique_ptr<ProgressListener> Mailbox::begin(const ProgressStart& work) {
  const std::scoped_lock lock(mutex_);
  return std::make_unique<Listener>(work_.emplace_back(std::make_shared<Work>(++begun_, work)));
}

std::vector<Mailbox::Line> Mailbox::take_lines() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(lines_, {});
}

std::vector<Mailbox::Status> Mailbox::take_progress() {
  const std::scoped_lock lock(mutex_);
  std::vector<Status> all;
  for (auto& work : std::exchange(work_, {})) {
    const bool has_ended = work->has_ended;
    all.emplace_back(work->number, printable(work->start.label), work->done.load(), work->start.total,
                     work->start.unit == ProgressStart::Unit::bytes, has_ended);
    if (!has_ended) work_.push_back(std::move(work));
  }
  return all;
}

}  // namespace evenhand::python
