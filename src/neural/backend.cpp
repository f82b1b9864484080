#include "neural/backend.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/module.hpp"
#include "base/pattern.hpp"
#include "neural/kernels.hpp"

namespace evenhand {
namespace {

constexpr const char* no_kernels = "libtorch";

std::string kernels_name() {
  const std::vector<std::string> usable = usable_kernels();
  std::string name = environment("EVENHAND_KERNELS").value_or(usable.front());
  if (std::ranges::find(usable, name) == usable.end()) {
    throw InputError("EVENHAND_KERNELS is \"{}\", and this processor can run: {}", name, fmt::join(usable, ", "));
  }
  return name;
}

const kernels::Kernels* load_kernels() {
  const std::string name = kernels_name();
  if (name == no_kernels) return nullptr;
  return reinterpret_cast<const kernels::Kernels* (*)()>(module_symbol("kernels_" + name, "evenhand_kernels"))();
}

const Backend* load_backend() {
  // OpenMP's idle threads otherwise spin for 200 ms, which makes a busy machine many times slower.
  setenv("KMP_BLOCKTIME", "1", 0);
#ifdef __GLIBC__
  // Each layer frees and allocates the same few megabytes; this keeps them from going back to the kernel in between.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
  using Entry = const Backend* (*)(const kernels::Kernels*);
  return reinterpret_cast<Entry>(module_symbol("neural", "evenhand_backend"))(load_kernels());
}

}  // namespace

std::string device_kind(const std::string& device) {
  if (EVENHAND_LOCAL == 0) {
    throw InputError(
        "this build is for hosted models only, and cannot run hf: models or local judges. Build it with ./dev build, "
        "without --hosted.");
  }
  static const Pattern form(R"(\A(?:cpu|cuda(?::(?:0|[1-9][0-9]?))?)\z)");
  if (!form.found_in(device)) throw InputError("the device \"{}\" is none of cpu, cuda and cuda:N", device);
  return device.substr(0, device.find(':'));
}

std::vector<std::string> usable_kernels() {
  std::vector<std::string> names;
#if EVENHAND_LOCAL && defined(__x86_64__) && defined(__linux__)
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw")) names.emplace_back("avx512");
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) names.emplace_back("avx2");
#endif
  names.emplace_back(no_kernels);
  return names;
}

void check_precision(Precision precision, const std::string& device) {
  if (precision == Precision::int8 && (device != "cpu" || kernels_name() == no_kernels)) {
    throw InputError("int8 runs only on the CPU, and needs x86-64 with AVX2. Leave out --precision int8.");
  }
}

const Backend& backend() {
  static const Backend* const loaded = load_backend();
  return *loaded;
}

}  // namespace evenhand
