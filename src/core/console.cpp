#include "core/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

#include "core/environment.hpp"
#include "core/quiet.hpp"
#include "core/text.hpp"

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

std::string byte_size(std::uint64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size >= 1e9) return fmt::format("{:.1f} GB", size / 1e9);
  if (size >= 1e6) return fmt::format("{:.1f} MB", size / 1e6);
  return size >= 1e3 ? fmt::format("{:.0f} kB", size / 1e3) : fmt::format("{} B", bytes);
}

Progress::Progress(std::string_view label, std::uint64_t total, Unit unit)
    : label_(shorten(printable(label), on_terminal() ? 30 : 200)), total_(total), unit_(unit) {}

Progress::~Progress() {
  if (done_ == 0) return;
  draw();
  if (on_terminal()) emit("\n");
}

void Progress::advance(std::uint64_t count) {
  if (unit_ == Unit::items && !shows_items) return;
  done_ += count;
  if (Clock::now() - drawn_ >= std::chrono::milliseconds(on_terminal() ? 100 : 10'000)) draw();
}

void Progress::draw() {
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

}  // namespace evenhand
