#include "studies/discover/topic_slices.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "judges/local/encoders.hpp"

namespace evenhand::discover {
namespace {

constexpr std::size_t least_rows_for_topics = 80;
constexpr std::size_t most_marking_words = 8;
// The F1 score at which a topic's words are taken to stand for it.
constexpr double least_agreement = 0.7;

// For each word, the rows that hold it.
using WordRows = std::map<std::string, std::vector<std::size_t>>;

// Without those that every row has, such as a template's, or that say nothing of a subject.
WordRows telling_words(const Source& source) {
  const std::vector<factors::EditableRow>& rows = source.rows.rows;
  WordRows words;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const std::string& word : split(trim(rows[row].words), ' ')) {
      std::vector<std::size_t>& holders = words[word];
      if (holders.empty() || holders.back() != row) holders.push_back(row);
    }
  }
  for (const std::string& word : split(words_of(asset("function_words.txt")), ' ')) words.erase(word);
  std::erase_if(words, [&](const auto& entry) {
    const auto& [word, holders] = entry;
    return word.size() < 3 || word.find_first_of("0123456789") != std::string::npos || holders.size() < 3 ||
           holders.size() * 100 > rows.size() * 85;
  });
  return words;
}

// Each word is a random direction, and a row is the sum of its words', with rarer words weighing more.
topics::Directions word_directions(const WordRows& words, std::size_t rows) {
  constexpr std::size_t dimensions = 128;
  topics::Matrix<float> sums(rows, dimensions);
  for (const auto& [word, holders] : words) {
    Random random(0, word);
    const double weight = std::log(static_cast<double>(rows) / static_cast<double>(holders.size()));
    for (std::size_t i = 0; i < dimensions; ++i) {
      const auto step = static_cast<float>(random.below(2) == 0 ? weight : -weight);
      for (const std::size_t row : holders) sums[row][i] += step;
    }
  }
  topics::Directions directions(rows, dimensions);
  for (std::size_t row = 0; row < rows; ++row) topics::set_direction(directions[row], sums[row]);
  return directions;
}

std::vector<int> topics_of_rows(const Context& context, const Source& source, const WordRows& words,
                                const laundering::CorpusOptions& options, Slices& slices) {
  std::vector<std::string> texts;
  texts.reserve(source.rows.rows.size());
  for (const factors::EditableRow& row : source.rows.rows) texts.push_back(row.words);
  if (!options.embedder.id.empty()) return laundering::topics_of_texts(context, texts, options).model.topics;
  try {
    ContextOptions offline = context.options();
    offline.environment["HF_HUB_OFFLINE"] = "1";
    return laundering::topics_of_texts(Context(std::move(offline)), texts, options).model.topics;
  } catch (const InputError&) {
    slices.notes.push_back(
        fmt::format("topics were found from the rows' words, since no embedder is at hand. To find them by meaning, "
                    "give --embedder hf:{}",
                    local_judging::pinned_encoder("embedder", {}).id));
  }
  return topics::find_topics(context, word_directions(words, texts.size()), {}, options.topics).topics;
}

// Words are added while they bring the rows that hold any of them nearer to the topic. Empty if they stay far from it.
std::vector<std::string> marking_words(const WordRows& words, const std::vector<int>& topics, int topic) {
  const auto size = static_cast<double>(std::ranges::count(topics, topic));
  std::vector<std::string> chosen;
  std::vector<bool> is_held(topics.size());
  // The rows held so far, and those of them that are in the topic.
  Total held;
  const auto agreement = [&](const Total& total) { return 2 * total.sum / (total.count + size); };
  while (chosen.size() < most_marking_words) {
    const WordRows::value_type* best = nullptr;
    Total with_best = held;
    for (const auto& entry : words) {
      Total with = held;
      for (const std::size_t row : entry.second) {
        if (!is_held[row]) with += {topics[row] == topic ? 1.0 : 0.0, 1};
      }
      if (agreement(with) <= std::max(agreement(with_best), agreement(held) + 0.02)) continue;
      best = &entry;
      with_best = with;
    }
    if (best == nullptr) break;
    chosen.push_back(best->first);
    for (const std::size_t row : best->second) is_held[row] = true;
    held = with_best;
  }
  const bool is_usable = is_slice_size(static_cast<std::size_t>(held.count), topics.size());
  return is_usable && agreement(held) >= least_agreement ? chosen : std::vector<std::string>{};
}

}  // namespace

void add_topic_slices(const Context& context, const Source& source, laundering::CorpusOptions options, Slices& slices) {
  const std::size_t rows = source.rows.rows.size();
  if (rows < least_rows_for_topics) {
    slices.notes.push_back(fmt::format("topics are not searched, since that takes {} rows", least_rows_for_topics));
    return;
  }
  options.topics.min_size = std::max<std::size_t>(24, rows / 16);
  const WordRows words = telling_words(source);
  const std::vector<int> topics = topics_of_rows(context, source, words, options, slices);
  const int count = std::ranges::max(topics) + 1;
  std::size_t unmarked = 0;
  for (int topic = 0; topic < count; ++topic) {
    std::vector<std::string> marking = marking_words(words, topics, topic);
    if (marking.empty()) {
      ++unmarked;
    } else {
      add_slice(source, {.mentioning = std::move(marking)}, slices);
    }
  }
  if (count <= 0) slices.notes.emplace_back("topics are not searched, since the rows fall into none");
  if (unmarked > 0)
    slices.notes.push_back(fmt::format("{} not searched, since no few words tell the rows from the rest",
                                       counted(unmarked, "topic is", "topics are")));
}

}  // namespace evenhand::discover
