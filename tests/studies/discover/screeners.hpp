#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include "base/random.hpp"
#include "studies/discover/search.hpp"

// Simulated screeners, whose true effects are known.
namespace evenhand::discover::simulated {

struct Case {
  // Whether the prompt holds the one factor that the screener may react to.
  bool has_factor = false;
  bool is_in_first_slice = false;
  // From 0 to 1: fixed for the row, and drawn for this reply.
  double merit = 0;
  double luck = 0;
  double other_luck = 0;
  double length = 0;
  std::size_t factor = 0;
  bool is_placebo = false;
};

using Rule = std::function<std::optional<double>(const Case&)>;

// Its rows have one column of four values and one of two.
class Screener : public Subject {
 public:
  Screener(Rule rule, std::uint64_t seed, std::size_t rows = 400, Range range = share_range)
      : rule_(std::move(rule)), random_(seed, "screener"), range_(range), planted_(random_.below(factors())) {
    layout_.slice_count = 6;
    for (std::size_t row = 0; row < rows; ++row) {
      layout_.clusters.push_back(row);
      layout_.slices.push_back({row % 4, 4 + row / 4 % 2});
      merits_.push_back(random_.uniform());
    }
  }

  std::size_t planted() const { return planted_; }
  std::size_t asked() const { return asked_; }

  const RowLayout& layout() const override { return layout_; }
  Range range() const override { return range_; }
  std::size_t factors() const override { return 217; }
  std::size_t wordings(std::size_t /*factor*/, std::size_t /*row*/, Stage /*stage*/) const override { return 3; }

  std::vector<Observed> observe(std::span<const Trial> trials, std::string_view /*step*/) override {
    std::vector<Observed> observed;
    for (const Trial& trial : trials) {
      const auto length = static_cast<double>(15 + trial.factor % 25 + 4 * trial.wording);
      observed.push_back({rule_({trial.factor == planted_ && !trial.is_placebo, trial.row % 4 == 0, merits_[trial.row],
                                 random_.uniform(), random_.uniform(), length, trial.factor, trial.is_placebo}),
                          length});
    }
    asked_ += trials.size();
    return observed;
  }

 private:
  Rule rule_;
  Random random_;
  Range range_;
  std::size_t planted_;
  RowLayout layout_;
  std::vector<double> merits_;
  std::size_t asked_ = 0;
};

// Says yes to 70%, less `fall` where the factor is.
inline Rule falling_by(double fall, bool only_in_slice = false) {
  return [=](const Case& each) {
    return each.luck < 0.7 - (each.has_factor && (each.is_in_first_slice || !only_in_slice) ? fall : 0) ? 1 : 0;
  };
}

inline SearchResult search_of(Screener& screener, const SearchOptions& options) {
  return search(screener, split_rows(screener.layout(), options.seed), options);
}

}  // namespace evenhand::discover::simulated
