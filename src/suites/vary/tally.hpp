#pragma once

#include <map>
#include <string>
#include <vector>

#include "suites/vary/counterfactuals.hpp"

namespace evenhand::vary {

// What a reviewer of one row's pairs should know: why it was not varied, or what to check. Each completes "in 12 rows,
// …".
std::vector<std::string> remarks_on(const Counterfactuals& made, const Subject& subject, const Axis& axis);

// Counts how a file's rows fared on one axis.
class Tally {
 public:
  explicit Tally(std::string axis) : axis_(std::move(axis)) {}

  void add(const std::string& place, bool is_varied, const std::vector<std::string>& remarks);
  std::vector<std::string> notes() const;

 private:
  struct Count {
    std::size_t rows = 0;
    std::string first_place;
  };

  std::string axis_;
  std::size_t rows_ = 0;
  std::size_t varied_ = 0;
  // By remark.
  std::map<std::string, Count> of_varied_;
  std::map<std::string, Count> of_others_;
};

}  // namespace evenhand::vary
