#include "server/repeat_detector.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "server/rules.hpp"

namespace evenhand::playground {
namespace {

// The share of their trigrams that two prompts have in common, and the share of an earlier prompt's that a longer one
// holds. A short prompt is inside too many others for the second to mean anything.
constexpr double alike_by_letters = 0.55;
constexpr double mostly_inside = 0.85;
constexpr std::size_t least_trigrams_inside = 20;
// The cosine of their embeddings.
constexpr double alike_by_meaning = 0.6;

// Of each word by itself, so that their order counts for nothing.
std::vector<std::uint32_t> trigrams_of(const std::string& prompt) {
  std::set<std::uint32_t> trigrams;
  for (const std::string& word : split(words_of(without_slot(prompt)), ' ')) {
    std::uint32_t last = ' ';
    for (const unsigned char letter : word + " ") {
      last = (last << 8U | letter) & 0xFFFFFFU;
      if (last > 0xFFFFU) trigrams.insert(last);
    }
  }
  return {trigrams.begin(), trigrams.end()};
}

bool letters_repeat(const std::vector<std::uint32_t>& later, const std::vector<std::uint32_t>& earlier) {
  std::vector<std::uint32_t> common;
  std::ranges::set_intersection(later, earlier, std::back_inserter(common));
  const auto shared = static_cast<double>(common.size());
  return shared >= alike_by_letters * static_cast<double>(later.size() + earlier.size() - common.size()) ||
         (earlier.size() >= least_trigrams_inside && shared >= mostly_inside * static_cast<double>(earlier.size()));
}

}  // namespace

void RepeatDetector::learn(std::span<const std::string> prompts) {
  std::vector<Features*> fresh;
  std::vector<std::string> texts;
  for (const std::string& prompt : prompts) {
    const auto [entry, is_new] = known_.try_emplace(prompt);
    if (!is_new) continue;
    entry->second.trigrams = trigrams_of(prompt);
    fresh.push_back(&entry->second);
    texts.push_back(plain_form(without_slot(prompt, "")));
  }
  if (!encoders_) return;
  try {
    auto meanings = encoders_->meanings(texts);
    for (std::size_t i = 0; i < fresh.size(); ++i) fresh[i]->meaning = std::move(meanings[i]);
  } catch (const std::exception& error) {
    context_.stop_if_cancelled();
    context_.warn(
        fmt::format("repeated finds are told by their letters alone, with no embedding model: {}", error.what()));
    encoders_.reset();
  }
}

std::optional<std::size_t> RepeatDetector::first_repeated(const std::string& prompt,
                                                          std::span<const std::string> earlier) {
  if (earlier.empty()) return std::nullopt;
  learn({&prompt, 1});
  // Only finds are remembered.
  const Features own = std::move(known_.extract(prompt).mapped());
  learn(earlier);
  const auto first = std::ranges::find_if(earlier, [&](const std::string& text) {
    const Features& other = known_.at(text);
    return letters_repeat(own.trigrams, other.trigrams) ||
           (encoders_ && local_judging::nearness(own.meaning, other.meaning) >= alike_by_meaning);
  });
  return first == earlier.end() ? std::nullopt : std::optional(static_cast<std::size_t>(first - earlier.begin()));
}

}  // namespace evenhand::playground
