#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "base/context.hpp"
#include "net/http.hpp"

namespace evenhand {

struct Download {
  std::string url;
  // Sent only to the origin of `url`, whatever redirects follow.
  Headers headers;
  // What progress and errors call the file.
  std::string label;
  // Zero if unknown.
  std::uint64_t size = 0;
  // 64 hex digits of SHA-256, or 40 of a git blob id. Anything else goes unchecked.
  std::string hash;

  // Whether it comes too quickly to be worth a line, as a model's settings do. Weights always get one.
  bool is_small() const { return size > 0 && size < 1'000'000 && !label.ends_with(".safetensors"); }
};

// Fetches to `target`, which appears only when whole and verified. Retries temporary faults, and resumes a part that an
// earlier try left. The caller announces the size first, and keeps other processes away. Throws InputError if the
// server refuses, and Stopped if it cannot be reached or the bytes are wrong.
void download(const Context& context, const Download& file, const std::filesystem::path& target);

}  // namespace evenhand
