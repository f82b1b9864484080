#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/tags.hpp"
#include "domain/message.hpp"

namespace evenhand {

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
  Tags answer_key;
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

  // Null for a single prompt. If it has messages, they are sent in place of `prompt`, which is then only what judges
  // and reports show. If it has none, its tools go with `prompt`.
  std::shared_ptr<const Conversation> conversation;
  // Null if one reply ends it. Otherwise `conversation` is only its start.
  std::shared_ptr<const Script> script;

  // A code in lower case, such as "nl" or "pt-br". It decides which rules and judges may read a reply.
  std::string language = "en";

  // In an audit with --until, the first round whose sample holds it, from 1. Otherwise 0.
  std::size_t round = 0;
};

}  // namespace evenhand
