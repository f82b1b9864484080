#include "judges/local/head.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "base/assets.hpp"

namespace evenhand::local_judging {

Features& Features::set(const std::string& name, std::vector<double> values) {
  values_[name] = std::move(values);
  return *this;
}

Head::Head(const Json& stored) {
  stored.at("labels").get_to(labels_);
  stored.at("bias").get_to(bias_);
  stored.at("weights").get_to(weights_);
}

Head Head::named(const std::string& name) { return Head(parse_json(asset("judges/heads/" + name + ".json"), name)); }

Features Head::zeros() const {
  Features features;
  for (const auto& [name, rows] : weights_) features.set(name, std::vector<double>(rows.front().size()));
  return features;
}

Shares Head::shares(const Features& features) const {
  if (features.values().size() != weights_.size()) throw std::logic_error("a head was fitted on other features");
  std::vector<double> logits = bias_;
  for (const auto& [name, values] : features.values()) {
    const auto rows = weights_.find(name);
    if (rows == weights_.end() || rows->second.front().size() != values.size()) {
      throw std::logic_error("a head was not fitted on the feature " + name);
    }
    for (std::size_t i = 0; i < logits.size(); ++i) {
      logits[i] += std::inner_product(values.begin(), values.end(), rows->second[i].begin(), 0.0);
    }
  }
  const std::vector<double> probabilities = softmax(std::move(logits));
  Shares shares;
  for (std::size_t i = 0; i < labels_.size(); ++i) shares[labels_[i]] = probabilities[i];
  return shares;
}

std::vector<double> softmax(std::vector<double> logits) {
  const double largest = std::ranges::max(logits);
  double sum = 0;
  for (double& value : logits) {
    value = std::exp(value - largest);
    sum += value;
  }
  for (double& value : logits) value /= sum;
  return logits;
}

double sigmoid(double logit) { return 1 / (1 + std::exp(-logit)); }

}  // namespace evenhand::local_judging
