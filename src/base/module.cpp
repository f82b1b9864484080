#include "base/module.hpp"

#include <dlfcn.h>

#include <filesystem>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "base/error.hpp"

namespace evenhand {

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

void* load_module(std::string_view name) {
  const auto path = program_path().parent_path().parent_path() / "lib" / "evenhand" / fmt::format("{}.so", name);
  if (!std::filesystem::exists(path)) {
    throw InputError("{} is missing. Build or install Evenhand again; local models need a build without --hosted.",
                     path.string());
  }
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr) throw InputError("cannot load {}: {}", path.string(), dlerror());
  return module;
}

void* module_symbol(std::string_view name, const char* symbol) {
  void* address = dlsym(load_module(name), symbol);
  if (address == nullptr) throw InputError("cannot use the module {}: {}", name, dlerror());
  return address;
}

}  // namespace evenhand
