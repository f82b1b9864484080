#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace evenhand::fuzz {

// A parser may throw InputError. Any other exception, a crash, a hang or a sanitizer's report is a find.
struct Target {
  std::string name;
  std::function<void(const std::string&)> run;
  // Good inputs to start from.
  std::vector<std::string> seeds;
};

std::vector<Target> discover_targets();
std::vector<Target> file_targets();
std::vector<Target> http_targets();
std::vector<Target> hiring_targets();
std::vector<Target> playground_targets();
std::vector<Target> suite_file_targets();
std::vector<Target> text_targets();
std::vector<Target> vary_targets();

// Aborts unless it holds.
void require(bool holds, std::string_view what);

// An input that stands for several texts parts them with this.
inline constexpr char part_mark = '\x1F';
// Exactly `count` parts.
std::vector<std::string> parts_of(const std::string& input, std::size_t count);

}  // namespace evenhand::fuzz
