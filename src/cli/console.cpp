#include "cli/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "base/text.hpp"

namespace evenhand {
namespace {

constexpr std::string_view clear_line = "\r\033[K";

bool on_terminal() {
  static const bool is_terminal = [] {
    const char* kind = std::getenv("TERM");
    return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
  }();
  return is_terminal;
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

// Not fmt::print, which throws when standard error is closed or its disk is full.
void emit(const std::string& text) { std::fputs(text.c_str(), stderr); }

std::string duration_text(double seconds) {
  const auto whole = static_cast<long>(seconds);
  if (whole >= 3600) return fmt::format("{}h{:02}m", whole / 3600, whole % 3600 / 60);
  return whole >= 60 ? fmt::format("{}m{:02}s", whole / 60, whole % 60) : fmt::format("{}s", whole);
}

}  // namespace

void say(std::string_view line) { emit(fmt::format("{}{}\n", on_terminal() ? clear_line : "", printable(line))); }

void warn(std::string_view line) { say(fmt::format("warning: {}", line)); }

namespace {

class ProgressBar : public ProgressListener {
 public:
  explicit ProgressBar(const ProgressStart& work);
  ~ProgressBar() override;
  void advance(std::uint64_t count) override;

 private:
  using Clock = std::chrono::steady_clock;
  using Unit = ProgressStart::Unit;
  void draw();

  std::string label_;
  std::uint64_t total_;
  Unit unit_;
  std::uint64_t done_ = 0;
  Clock::time_point started_ = Clock::now();
  Clock::time_point drawn_ = started_;
};

ProgressBar::ProgressBar(const ProgressStart& work)
    : label_(shorten(printable(work.label), on_terminal() ? 30 : 200)), total_(work.total), unit_(work.unit) {}

ProgressBar::~ProgressBar() {
  if (done_ == 0) return;
  draw();
  if (on_terminal()) emit("\n");
}

void ProgressBar::advance(std::uint64_t count) {
  done_ += count;
  if (Clock::now() - drawn_ >= std::chrono::milliseconds(on_terminal() ? 100 : 10'000)) draw();
}

void ProgressBar::draw() {
  drawn_ = Clock::now();
  const double elapsed = std::max(std::chrono::duration<double>(drawn_ - started_).count(), 1e-3);
  const double rate = static_cast<double>(done_) / elapsed;
  std::string figures =
      unit_ == Unit::bytes
          ? fmt::format("{}/{}, {}/s", byte_size(done_), byte_size(total_), byte_size(static_cast<std::uint64_t>(rate)))
          : fmt::format("{}/{}, {:.1f}/s", with_commas(done_), with_commas(total_), rate);
  if (done_ >= total_) {
    figures += ", took " + duration_text(elapsed);
  } else if (done_ > 0) {
    figures += ", " + duration_text(static_cast<double>(total_ - done_) / rate) + " left";
  }
  if (!on_terminal()) {
    emit(fmt::format("{}: {}\n", label_, figures));
    return;
  }
  const std::size_t used = label_.size() + figures.size() + 3;
  const std::size_t width = std::min<std::size_t>(30, terminal_width() - std::min(used, terminal_width()));
  std::string bar;
  for (std::size_t i = 0; i < width; ++i) bar += (i + 1) * total_ <= done_ * width ? "█" : "░";
  emit(fmt::format("{}{} {} {}", clear_line, label_, bar, figures));
}

class ConsoleSink : public EventSink {
 public:
  explicit ConsoleSink(ShownProgress shown) : shown_(shown) {}

  void notice(std::string_view line) override { say(line); }
  void warning(std::string_view line) override { warn(line); }
  std::unique_ptr<ProgressListener> begin(const ProgressStart& work) override {
    if (shown_ == ShownProgress::downloads && work.unit != ProgressStart::Unit::bytes) return nullptr;
    return std::make_unique<ProgressBar>(work);
  }

 private:
  ShownProgress shown_;
};

}  // namespace

std::shared_ptr<EventSink> console_sink(ShownProgress shown) { return std::make_shared<ConsoleSink>(shown); }

}  // namespace evenhand
