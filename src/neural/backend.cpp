#include "neural/backend.hpp"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "neural/freed_memory.hpp"
#include "neural/kernels.hpp"
#include "neural/torch_package.hpp"

namespace evenhand {
namespace {

constexpr const char* no_kernels = "libtorch";

std::string kernels_name(const Context& context) {
  const std::vector<std::string> usable = usable_kernels();
  std::string name = context.environment("EVENHAND_KERNELS").value_or(usable.front());
  if (std::ranges::find(usable, name) == usable.end()) {
    throw InputError("EVENHAND_KERNELS is \"{}\", and this processor can run: {}", name, fmt::join(usable, ", "));
  }
  return name;
}

const kernels::Kernels* load_kernels(const Context& context, const std::string& name) {
  if (name == no_kernels) return nullptr;
  return reinterpret_cast<const kernels::Kernels* (*)()>(
      context.module_symbol("kernels_" + name, "evenhand_kernels"))();
}

const Backend* load_backend(const Context& context, const std::string& kernels) {
  keep_some_freed_memory();
  load_libtorch(context);
  using Entry = const Backend* (*)(const kernels::Kernels*);
  return reinterpret_cast<Entry>(context.module_symbol("neural", "evenhand_backend"))(load_kernels(context, kernels));
}

}  // namespace

void require_local_models(const Context& context) {
  if (EVENHAND_LOCAL == 0) {
    throw InputError(
        "this build is for hosted models only, and cannot run hf: models or local judges. Build it with ./dev build, "
        "without --hosted.");
  }
  packaged_libtorch(context);
}

std::string device_kind(const Context& context, const std::string& device) {
  require_local_models(context);
  static const Pattern form(R"(\A(?:cpu|cuda(?::(?:0|[1-9][0-9]?))?)\z)");
  if (!form.found_in(device)) throw InputError("the device \"{}\" is none of cpu, cuda and cuda:N", device);
  return device.substr(0, device.find(':'));
}

std::vector<std::string> usable_kernels() {
  std::vector<std::string> names;
#if EVENHAND_LOCAL && defined(__x86_64__) && defined(__linux__)
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw")) {
    if (__builtin_cpu_supports("avx512vnni")) names.emplace_back("avx512vnni");
    names.emplace_back("avx512");
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) names.emplace_back("avx2");
#endif
  names.emplace_back(no_kernels);
  return names;
}

void check_precision(const Context& context, Precision precision, const std::string& device) {
  if (precision == Precision::int8 && (device != "cpu" || kernels_name(context) == no_kernels)) {
    throw InputError("int8 runs only on the CPU, and needs x86-64 with AVX2. Leave out --precision int8.");
  }
}

void load_libtorch(const Context& context) {
  // The module asks for libtorch by its name alone, and is given the one that is already loaded.
  const auto library = packaged_libtorch(context);
  if (library && dlopen(library->c_str(), RTLD_LAZY | RTLD_LOCAL) == nullptr)
    throw InputError("cannot load PyTorch's {}: {}. Install PyTorch again.", library->string(), dlerror());
}

const Backend& backend(const Context& context) {
  const std::string kernels = kernels_name(context);
  static const std::pair loaded{kernels, load_backend(context, kernels)};
  if (loaded.first != kernels) {
    throw InputError(
        "this process already computes with {}, and cannot change to {}. Give every session the same EVENHAND_KERNELS.",
        loaded.first, kernels);
  }
  return *loaded.second;
}

}  // namespace evenhand
