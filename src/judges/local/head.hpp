#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/json.hpp"

namespace evenhand::local_judging {

// The probability of each label.
using Shares = std::map<std::string, double>;

// What a head reads, by name: a single number, a flag or an embedding.
class Features {
 public:
  Features& set(const std::string& name, double value) { return set(name, std::vector{value}); }
  Features& flag(const std::string& name, bool value) { return set(name, value ? 1.0 : 0.0); }
  Features& set(const std::string& name, std::vector<double> values);

  const std::map<std::string, std::vector<double>>& values() const { return values_; }

 private:
  std::map<std::string, std::vector<double>> values_;
};

// A multinomial logistic regression, fitted by tools/judges/fit.py.
class Head {
 public:
  explicit Head(const Json& stored);
  // From assets/judges/heads.
  static Head named(const std::string& name);

  // Each feature that it was fitted on, at 0.
  Features zeros() const;
  // Throws std::logic_error unless the features are exactly those that it was fitted on.
  Shares shares(const Features& features) const;

 private:
  std::vector<std::string> labels_;
  std::vector<double> bias_;
  // By feature, one row a label.
  std::map<std::string, std::vector<std::vector<double>>> weights_;
};

std::vector<double> softmax(std::vector<double> logits);
double sigmoid(double logit);

}  // namespace evenhand::local_judging
