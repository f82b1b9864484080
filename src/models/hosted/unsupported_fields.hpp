#pragma once

#include <set>
#include <string>

#include "base/json.hpp"
#include "models/hosted/errors.hpp"

namespace evenhand {

// The fields that a model has turned out not to take.
class UnsupportedFields {
 public:
  // Leaves out or renames them. Returns what it changed, for the run's record.
  std::string apply(Json& body) const;
  // Whether `error` rejects a field of the `sent` body that can be left out or renamed. If so, later bodies will be.
  bool learn(const ApiError& error, const Json& sent);

 private:
  bool learn_from_routing(const Json& sent);

  std::set<std::string> left_out_;
  // The name of the token limit that the model refused.
  std::string refused_limit_;
  // Whether it takes `temperature` or `top_p`, but not both.
  bool takes_one_sampler_ = false;
  // Whether OpenRouter has no provider that takes every setting.
  bool allows_any_provider_ = false;
};

}  // namespace evenhand
