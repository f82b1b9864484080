#include "base/context.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "base/error.hpp"

namespace evenhand {

Context::Context(ContextOptions options) : options_(std::make_shared<const ContextOptions>(std::move(options))) {}

void Context::say(std::string_view line) const {
  if (options_->events) options_->events->notice(line);
}

void Context::warn(std::string_view line) const {
  if (options_->events) options_->events->warning(line);
}

void Context::stop_if_cancelled() const {
  if (is_cancelled()) throw Stopped("Interrupted. The same command resumes.");
}

void Context::pause_for(std::chrono::milliseconds time) const {
  using std::chrono::steady_clock;
  for (const auto end = steady_clock::now() + time; steady_clock::now() < end;) {
    stop_if_cancelled();
    std::this_thread::sleep_for(
        std::min<steady_clock::duration>(end - steady_clock::now(), std::chrono::milliseconds(100)));
  }
}

std::optional<std::string> Context::environment(const std::string& name) const {
  const auto found = options_->environment.find(name);
  if (found == options_->environment.end() || found->second.empty()) return std::nullopt;
  return found->second;
}

std::filesystem::path Context::cache_home() const {
  if (const auto folder = environment("XDG_CACHE_HOME")) return *folder;
  return std::filesystem::path(environment("HOME").value_or(".")) / ".cache";
}

void* Context::load_module(std::string_view name) const {
  const auto path = std::filesystem::absolute(options_->modules / fmt::format("{}.so", name));
  if (options_->modules.empty() || !std::filesystem::exists(path)) {
    throw InputError("{} is missing. Build or install Evenhand again; local models need a build without --hosted.",
                     path.string());
  }
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr) throw InputError("cannot load {}: {}", path.string(), dlerror());
  return module;
}

void* Context::module_symbol(std::string_view name, const char* symbol) const {
  void* address = dlsym(load_module(name), symbol);
  if (address == nullptr) throw InputError("cannot use the module {}: {}", name, dlerror());
  return address;
}

Progress::Progress(const Context& context, std::string_view label, std::uint64_t total, Unit unit) {
  if (const auto& events = context.options().events) listener_ = events->begin({std::string(label), total, unit});
}

}  // namespace evenhand
