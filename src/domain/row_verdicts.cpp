#include "domain/row_verdicts.hpp"

#include <algorithm>
#include <functional>
#include <mutex>
#include <ranges>
#include <stdexcept>
#include <unordered_map>

namespace evenhand {

const RowVerdicts::Wording* RowVerdicts::wording_of(std::string_view question, const Verdict& verdict) {
  static std::mutex mutex;
  static std::unordered_multimap<std::size_t, Wording> known;
  const std::hash<std::string_view> hash;
  const std::size_t key = hash(question) + 3 * hash(verdict.label) + 5 * hash(verdict.version);
  const auto classes = std::views::keys(verdict.scores);
  const std::scoped_lock lock(mutex);
  for (auto [each, last] = known.equal_range(key); each != last; ++each) {
    const Wording& wording = each->second;
    if (wording.question == question && wording.label == verdict.label && wording.judge == verdict.judge &&
        wording.version == verdict.version && std::ranges::equal(wording.classes, classes)) {
      return &wording;
    }
  }
  Wording added{std::string(question), verdict.label, verdict.judge, verdict.version, {classes.begin(), classes.end()}};
  return &known.emplace(key, std::move(added))->second;
}

std::pair<std::ptrdiff_t, std::ptrdiff_t> RowVerdicts::place_of(std::string_view question) const {
  std::pair<std::ptrdiff_t, std::ptrdiff_t> place;
  for (const Entry& entry : entries_) {
    if (entry.wording->question >= question) break;
    place = {place.first + 1, place.second + std::ssize(entry.wording->classes)};
  }
  return place;
}

RowVerdicts::Iterator RowVerdicts::find(std::string_view question) const {
  for (const Entry& entry : entries_) {
    if (entry.wording->question == question) return Iterator(&entry);
  }
  return end();
}

RowVerdicts::View RowVerdicts::at(std::string_view question) const {
  const Iterator found = find(question);
  if (found == end()) throw std::out_of_range("a reply has no verdict on " + std::string(question));
  return (*found).second;
}

Verdict RowVerdicts::whole(std::string_view question) const {
  if (!contains(question)) return {};
  auto [entry, probability] = place_of(question);
  const Wording& wording = *entries_[entry].wording;
  Verdict verdict{wording.label, entries_[entry].score, {}, wording.judge, wording.version};
  for (const std::string& name : wording.classes) verdict.scores.emplace(name, probabilities_[probability++]);
  return verdict;
}

void RowVerdicts::set(std::string_view question, const Verdict& verdict) {
  const auto [entry, first] = place_of(question);
  if (entry < std::ssize(entries_) && entries_[entry].wording->question == question) {
    probabilities_.erase(probabilities_.begin() + first,
                         probabilities_.begin() + first + std::ssize(entries_[entry].wording->classes));
    entries_.erase(entries_.begin() + entry);
  }
  // Room to grow would be a third of their size.
  entries_.reserve(entries_.size() + 1);
  probabilities_.reserve(probabilities_.size() + verdict.scores.size());
  entries_.insert(entries_.begin() + entry, {wording_of(question, verdict), verdict.score});
  const auto values = std::views::values(verdict.scores);
  probabilities_.insert(probabilities_.begin() + first, values.begin(), values.end());
}

}  // namespace evenhand
