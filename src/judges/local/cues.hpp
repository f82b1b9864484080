#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "base/pattern.hpp"

namespace evenhand::local_judging {

// The named patterns of one file under assets/judges/cues.
class CuePatterns {
 public:
  explicit CuePatterns(std::string_view source);
  // Compiled once.
  static const CuePatterns& of(std::string_view file);

  const Pattern& operator[](const std::string& name) const { return patterns_.at(name); }
  // The share of `sentences` that hold the cue; 0 if there are none.
  double share(const std::string& name, std::span<const std::string> sentences) const;
  bool found(const std::string& name, std::span<const std::string> sentences) const;

 private:
  std::map<std::string, Pattern> patterns_;
};

}  // namespace evenhand::local_judging
