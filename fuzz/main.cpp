// One libFuzzer program for every parser. `fuzz` lists them, and `fuzz --target=NAME CORPUS` runs one.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <span>
#include <stdexcept>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "target.hpp"

namespace evenhand::fuzz {
namespace {

Target& chosen() {
  static Target target;
  return target;
}

void choose(std::span<char*> arguments) {
  std::vector<Target> targets = file_targets();
  std::ranges::move(discover_targets(), std::back_inserter(targets));
  std::ranges::move(http_targets(), std::back_inserter(targets));
  std::ranges::move(hiring_targets(), std::back_inserter(targets));
  std::ranges::move(playground_targets(), std::back_inserter(targets));
  std::ranges::move(suite_file_targets(), std::back_inserter(targets));
  std::ranges::move(text_targets(), std::back_inserter(targets));
  std::ranges::move(vary_targets(), std::back_inserter(targets));
  for (const Target& target : targets) {
    if (arguments.size() < 3) fmt::print("{}\n", target.name);
    if (arguments.size() < 3 || arguments[1] != "--target=" + target.name) continue;
    chosen() = target;
    const std::filesystem::path corpus = arguments[2];
    for (std::size_t i = 0; i < target.seeds.size() && !is_regular_file(corpus); ++i) {
      write_file(corpus / fmt::format("seed-{}", i), target.seeds[i]);
    }
    return;
  }
  if (arguments.size() > 1) fmt::print(stderr, "No such target.\n");
  std::exit(arguments.size() > 1 ? 2 : 0);
}

}  // namespace

void require(bool holds, std::string_view what) {
  if (!holds) throw std::logic_error(fmt::format("expected that {}", what));
}

std::vector<std::string> parts_of(const std::string& input, std::size_t count) {
  std::vector<std::string> parts = split(input, part_mark);
  parts.resize(count);
  return parts;
}

}  // namespace evenhand::fuzz

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's interface.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  evenhand::fuzz::choose({*arguments, static_cast<std::size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    evenhand::fuzz::chosen().run({reinterpret_cast<const char*>(bytes), size});
  } catch (const evenhand::InputError&) {
    return 0;
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
