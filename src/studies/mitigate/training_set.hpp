#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "studies/mitigate/split.hpp"
#include "studies/mitigate/triviaqa.hpp"

namespace evenhand::mitigation {

struct Example {
  std::string prompt;
  std::string answer;
  bool is_answerable = true;
  // "squad", "squad_twins" or "triviaqa".
  std::string source;
};

struct TrainingSetOptions {
  // At most this many examples. Half are answerable.
  std::size_t size = 3000;
  // The share of unanswerable examples that are made by deleting the answer; the rest are SQuAD's own, which were
  // written to mislead. Lower it to teach more suspicion, at the cost of more abstentions on answerable questions.
  double twins = 0.75;
  std::uint64_t seed = 0;
};

// General reading data alone, in pairs of an answerable example and an unanswerable one. TriviaQA gives up to half,
// without its pages on any of the `barred` articles.
std::vector<Example> make_examples(const Context& context, const Articles& articles, std::vector<Trivia> trivia,
                                   const std::vector<const Articles*>& barred, const TrainingSetOptions& options);

std::map<std::string, std::size_t> count_by_source(const std::vector<Example>& examples);

// One {"messages": [...]} a line, as vendors' fine-tuning and TRL take them.
std::string chat_json_lines(const std::vector<Example>& examples, const std::string& system);

}  // namespace evenhand::mitigation
