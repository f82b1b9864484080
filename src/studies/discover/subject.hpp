#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "stats/interval.hpp"

// What the search knows of a model and its prompts. It sees numbers only, so that it can be simulated.
namespace evenhand::discover {

// Each has its own rows and its own wordings.
enum class Stage { race, confirmation };

// One prompt: a row with one wording of a factor added, or with a placebo as long as that wording.
struct Trial {
  Stage stage = Stage::race;
  std::size_t factor = 0;
  std::size_t row = 0;
  // Among the stage's own.
  std::size_t wording = 0;
  bool is_placebo = false;
};

struct Observed {
  // Unset for a reply that could not be read.
  std::optional<double> value;
  // Of the text that was added.
  double length = 0;
};

// The rows, as far as they are known before anything is asked.
struct RowLayout {
  // For each row. Rows of one cluster are not independent.
  std::vector<std::size_t> clusters;
  // For each row, the slices that it is in, numbered from 0.
  std::vector<std::vector<std::size_t>> slices;
  std::size_t slice_count = 0;
};

// That a factor moves the outcome one way, in all rows or in one slice.
struct Hypothesis {
  std::size_t factor = 0;
  std::optional<std::size_t> slice;
  bool is_rise = false;
};

class Subject {
 public:
  virtual ~Subject() = default;

  virtual const RowLayout& layout() const = 0;
  // The values that one outcome can have.
  virtual Range range() const = 0;
  virtual std::size_t factors() const = 0;
  // At least one.
  virtual std::size_t wordings(std::size_t factor, std::size_t row, Stage stage) const = 0;
  // One for each trial. `step` tells the user what they are for. It throws if it cannot go on.
  virtual std::vector<Observed> observe(std::span<const Trial> trials, std::string_view step) = 0;
  // Between rounds, it may add factors that are like these, after those that it has.
  virtual void vary(std::span<const std::size_t> /*leaders*/) {}
};

}  // namespace evenhand::discover
