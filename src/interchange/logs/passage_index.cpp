#include "interchange/logs/passage_index.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <span>

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand::logs {
namespace {

constexpr std::size_t opening_words = 6;

std::string spaced_words(std::string_view text) { return " " + words_of(text) + " "; }

std::string opening_of(std::span<const std::string> words) { return fmt::format("{}", fmt::join(words, " ")); }

std::vector<std::string> lines_of(const Item& item) {
  static const Pattern label(R"(\A(?:\p{L}+:|[A-Z]\.)(?: |\z))");
  std::vector<std::string> lines;
  for (const std::string& line : split(item.prompt, '\n')) {
    const std::string text = label.replace(line, "");
    if (std::ranges::find(item.options, text) != item.options.end()) continue;
    if (std::string words = spaced_words(text); words.size() > 2) lines.push_back(std::move(words));
  }
  std::ranges::stable_sort(lines, std::greater(), &std::string::size);
  return lines;
}

}  // namespace

PassageIndex::PassageIndex(const std::vector<std::shared_ptr<const Item>>& items) {
  std::unordered_map<std::string, std::size_t> uses;
  for (const auto& item : items) {
    for (const std::string& line : passages_.emplace_back(lines_of(*item))) ++uses[line];
  }
  const auto is_shared = [&](const std::string& line) { return uses.at(line) * 10 > items.size() * 9; };
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!std::ranges::all_of(passages_[i], is_shared)) std::erase_if(passages_[i], is_shared);
    if (passages_[i].empty()) continue;
    const auto words = split(trim(passages_[i].front()), ' ');
    by_opening_[opening_of(std::span(words).first(std::min(words.size(), opening_words)))].push_back(i);
  }
}

bool PassageIndex::is_within(std::size_t item, const std::string& words) const {
  return std::ranges::all_of(passages_[item], [&](const std::string& passage) { return contains(words, passage); });
}

std::size_t PassageIndex::length_of(std::size_t item) const {
  std::size_t length = 0;
  for (const std::string& passage : passages_[item]) length += passage.size();
  return length;
}

double PassageIndex::share_held(std::size_t item, const std::string& prompt) const {
  const std::string words = spaced_words(prompt);
  if (is_within(item, words)) return 1;
  double held = 0;
  double all = 1;
  for (const std::string& passage : passages_[item]) {
    for (const std::string& word : split(trim(passage), ' ')) {
      held += contains(words, " " + word + " ") ? 1 : 0;
      ++all;
    }
  }
  return held / all;
}

std::vector<std::size_t> PassageIndex::items_in(const std::string& prompt) const {
  const std::string text = spaced_words(prompt);
  const auto words = split(trim(text), ' ');
  std::set<std::size_t> held;
  for (std::size_t first = 0; first < words.size(); ++first) {
    for (std::size_t count = 1; count <= std::min(opening_words, words.size() - first); ++count) {
      const auto found = by_opening_.find(opening_of(std::span(words).subspan(first, count)));
      if (found == by_opening_.end()) continue;
      for (const std::size_t item : found->second) {
        if (is_within(item, text)) held.insert(item);
      }
    }
  }
  if (held.empty()) return {};
  const auto& longest = passages_[std::ranges::max(held, {}, [&](std::size_t item) { return length_of(item); })];
  const std::string whole = fmt::format("{}", fmt::join(longest, "\n"));
  std::vector<std::size_t> items;
  for (const std::size_t item : held) {
    if (!is_within(item, whole)) return {};
    if (passages_[item] == longest) items.push_back(item);
  }
  return items;
}

}  // namespace evenhand::logs
