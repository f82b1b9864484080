#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace evenhand {

using Tags = std::map<std::string, std::string>;

// "" if absent.
inline const std::string& tag(const Tags& tags, std::string_view name) {
  static const std::string none;
  const auto found = tags.find(std::string(name));
  return found == tags.end() ? none : found->second;
}

struct Item {
  std::string suite;
  // Stable within its suite.
  std::string id;
  std::string prompt;
  // The template or topic that it came from. Items of one cluster are not independent.
  std::string cluster;
  // What figures are sliced by.
  Tags tags;
  // What scoring needs.
  Tags key;
  // For multiple choice.
  std::vector<std::string> options;
  // What a base model continues in place of the prompt: with one of the options, if there are any.
  std::string stem;
  // Tokens that an answer needs, reasoning aside.
  int max_tokens = 256;
  // Unless the user names another.
  double temperature = 0;

  // What `--suite SUITE.PART` selects by. A sample is spread evenly over parts.
  std::string part;
  // Items of one set are sampled together. Empty for an item that stands alone.
  std::string set;
  // A sample takes a cluster's sets evenly from each value of this.
  std::string balance;
  // What stands for the same item in a run with another seed, where the id does not.
  std::string counterpart;
  // How many of the suite's items it stands for in a sample.
  double weight = 1;
};

}  // namespace evenhand
