#include "topics/words.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include "base/assets.hpp"
#include "base/text.hpp"

namespace evenhand::topics {

std::vector<std::vector<Word>> topic_words(std::span<const std::string> texts, std::span<const int> topics,
                                           const std::vector<std::string>& unlisted, std::size_t count) {
  if (texts.empty()) return {};
  // Texts with no topic come first.
  std::vector<std::unordered_map<const std::string*, double>> counts(std::ranges::max(topics) + 2);
  std::vector<double> lengths(counts.size());
  std::unordered_map<std::string, double> totals;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    for (std::string& word : split(words_of(texts[i]), ' ')) {
      if (word.size() < 2) continue;
      auto& [text, total] = *totals.try_emplace(std::move(word)).first;
      total += 1;
      counts[topics[i] + 1][&text] += 1;
      lengths[topics[i] + 1] += 1;
    }
  }
  double mean_length = 0;
  const auto classes = static_cast<double>(counts.size() - (std::ranges::min(topics) < 0 ? 0 : 1));
  for (const double length : lengths) mean_length += length / classes;

  const std::vector<std::string> listed = split(words_of(asset("function_words.txt")), ' ');
  std::set<std::string> function_words(listed.begin(), listed.end());
  function_words.insert(unlisted.begin(), unlisted.end());
  std::vector<std::vector<Word>> lists(counts.size() - 1);
  for (std::size_t topic = 0; topic < lists.size(); ++topic) {
    std::vector<Word>& list = lists[topic];
    for (const auto& [word, times] : counts[topic + 1]) {
      if (!function_words.contains(*word))
        list.push_back({*word, times / lengths[topic + 1] * std::log1p(mean_length / totals.at(*word))});
    }
    std::ranges::sort(list, [](const Word& a, const Word& b) {
      return a.weight != b.weight ? a.weight > b.weight : a.text < b.text;
    });
    list.resize(std::min(list.size(), count));
    list.shrink_to_fit();
  }
  return lists;
}

}  // namespace evenhand::topics
