#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/events.hpp"
#include "base/stop_token.hpp"

namespace evenhand {

class MemoryFiles;

using Environment = std::map<std::string, std::string>;

struct ContextOptions {
  // With none, notices, warnings and progress are dropped.
  std::shared_ptr<EventSink> events;
  StopToken stop;
  // The variables that keys and settings are read from, and that commands are started with.
  Environment environment;
  // The `evenhand` command, for work that is handed to other machines.
  std::filesystem::path program;
  // The folder of the modules that hold heavy libraries.
  std::filesystem::path modules;
  // The encoding of users' text files, as `--encoding` gives it. If empty, each file's is detected.
  std::string encoding;
  // What stands in for users' files, such as data frames. May be null. See table/memory_files.hpp.
  std::shared_ptr<MemoryFiles> files;
};

// All that the library knows of the program around it. It is cheap to copy, and any thread may use it.
class Context {
 public:
  explicit Context(ContextOptions options);

  const ContextOptions& options() const { return *options_; }

  void say(std::string_view line) const;
  void warn(std::string_view line) const;

  bool is_cancelled() const { return options_->stop.is_requested(); }
  // Throws Stopped once a stop is requested. Long loops call it.
  void stop_if_cancelled() const;
  // Sleeps, and throws Stopped soon after a stop is requested.
  void pause_for(std::chrono::milliseconds time) const;

  // A variable, if it is set and not empty.
  std::optional<std::string> environment(const std::string& name) const;
  // $XDG_CACHE_HOME, else ~/.cache.
  std::filesystem::path cache_home() const;

  // Loads the module NAME.so, which then stays loaded. Heavy libraries are in modules so that the program starts
  // quickly. Throws InputError if this build lacks it.
  void* load_module(std::string_view name) const;
  // The address of `symbol` in that module.
  void* module_symbol(std::string_view name, const char* symbol) const;

 private:
  std::shared_ptr<const ContextOptions> options_;
};

// Tells the context's sink how far a piece of work has come.
class Progress {
 public:
  using Unit = ProgressStart::Unit;

  Progress(const Context& context, std::string_view label, std::uint64_t total, Unit unit = Unit::items);

  void advance(std::uint64_t count = 1) {
    if (listener_) listener_->advance(count);
  }

 private:
  std::unique_ptr<ProgressListener> listener_;
};

}  // namespace evenhand
