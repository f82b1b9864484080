#pragma once

#include <map>
#include <string>
#include <vector>

#include "judges/panel.hpp"
#include "run/selection.hpp"
#include "suites/suite.hpp"

// How much work an audit is, from the typical sizes that its suites state. No data is read.
namespace evenhand {

// For a terse model, and for a wordy one.
struct Span {
  double low = 0;
  double high = 0;

  void add(const Span& each, double times) {
    low += each.low * times;
    high += each.high * times;
  }
};

struct Workload {
  double requests = 0;
  double prompt_tokens = 0;
  Span reply_tokens;
  // By kind of judge.
  std::map<std::string, double> cases;
};

Workload workload_of(const std::vector<const Suite*>& suites, const SelectionOptions& options, std::size_t repeats);

// How long one model's replies and their verdicts take, if none is stored.
Span seconds_for(const Context& context, const Workload& work, const ModelSpec& model, const PanelOptions& judges);

}  // namespace evenhand
