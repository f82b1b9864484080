#include "cli/process.hpp"

#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "cli/console.hpp"

namespace evenhand {
namespace {

std::filesystem::path program_path() {
#ifdef __APPLE__
  std::string path(4096, '\0');
  auto size = static_cast<std::uint32_t>(path.size());
  _NSGetExecutablePath(path.data(), &size);
  return std::filesystem::canonical(path.c_str());
#else
  return std::filesystem::read_symlink("/proc/self/exe");
#endif
}

Environment process_environment() {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const std::size_t equals = text.find('='); equals != std::string_view::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

}  // namespace

ContextOptions process_context() {
  const std::filesystem::path program = program_path();
  return {.events = console_sink(ShownProgress::all),
          .environment = process_environment(),
          .program = program,
          .modules = program.parent_path().parent_path() / "lib" / "evenhand"};
}

}  // namespace evenhand
