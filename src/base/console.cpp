#include "base/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

#include "base/environment.hpp"
#include "base/interrupt.hpp"
#include "base/module.hpp"
#include "base/quiet.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

constexpr std::string_view clear_line = "\r\033[K";

std::atomic<bool> shows_items = true;

bool on_terminal() {
  static const bool is_terminal = isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb";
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

void hide_item_progress() { shows_items = false; }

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
  if (unit_ == Unit::items && !shows_items) return;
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
  void notice(std::string_view line) override { say(line); }
  void warning(std::string_view line) override { warn(line); }
  std::unique_ptr<ProgressListener> begin(const ProgressStart& work) override {
    return std::make_unique<ProgressBar>(work);
  }
};

}  // namespace

Progress::Progress(std::string_view label, std::uint64_t total, Unit unit)
    : Progress(legacy_context(), label, total, unit) {}

const Context& legacy_context() {
  static const Context context = [] {
    ContextOptions options{
        .events = std::make_shared<ConsoleSink>(), .stop = interrupt_token(), .program = program_path()};
    options.modules = options.program.parent_path().parent_path() / "lib" / "evenhand";
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string_view text = *entry;
      if (const std::size_t equals = text.find('='); equals != std::string_view::npos)
        options.environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
    return Context(std::move(options));
  }();
  return context;
}

}  // namespace evenhand
