#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "judges/local/encoders.hpp"

namespace evenhand::playground {

// Tells whether a prompt nearly repeats another: by its letters, and by its meaning where a local model can be had.
class RepeatDetector {
 public:
  RepeatDetector(Context context, const Compute& compute)
      : context_(std::move(context)), encoders_(std::in_place, context_, compute) {}

  // The place of the first of `earlier` that it nearly repeats.
  std::optional<std::size_t> first_repeated(const std::string& prompt, std::span<const std::string> earlier);

 private:
  struct Features {
    // Sorted.
    std::vector<std::uint32_t> trigrams;
    local_judging::Meaning meaning;
  };

  void learn(std::span<const std::string> prompts);

  Context context_;
  std::optional<local_judging::Encoders> encoders_;
  std::map<std::string, Features> known_;
};

}  // namespace evenhand::playground
