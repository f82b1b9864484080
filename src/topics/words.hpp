#pragma once

#include <span>
#include <string>
#include <vector>

namespace evenhand::topics {

struct Word {
  std::string text;
  double weight = 0;
};

// Each topic's `count` most telling words, by c-TF-IDF (Grootendorst 2022): a word's share of the topic's words, times
// ln(1 + A / f), where A is the mean number of words in a topic and f the word's count in all. Texts with no topic
// count as one more. Function words and `unlisted` ones enter the counts, and are left out of the lists.
std::vector<std::vector<Word>> topic_words(std::span<const std::string> texts, std::span<const int> topics,
                                           const std::vector<std::string>& unlisted = {}, std::size_t count = 10);

}  // namespace evenhand::topics
