#include "explorer/row_index.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <future>
#include <numeric>
#include <ranges>
#include <unordered_map>

#include "explorer/refusal.hpp"
#include "suites/measure.hpp"

namespace evenhand::explorer {
namespace {

// Free answers are nearly all different, and a list of them would help no one.
constexpr std::size_t most_answers = 30;

// Numbers things in the order in which they are first seen.
template <typename Map>
std::uint32_t number_in(Map& numbers, typename Map::key_type key) {
  const auto next = static_cast<std::uint32_t>(numbers.size());
  return numbers.try_emplace(std::move(key), next).first->second;
}

template <typename Key>
std::vector<Key> in_order_of_number(const std::map<Key, std::uint32_t>& numbers) {
  std::vector<Key> keys(numbers.size());
  for (const auto& [key, number] : numbers) keys[number] = key;
  return keys;
}

void keep_commonest(ValueCounts& counts) {
  if (counts.size() <= most_answers) return;
  std::vector<std::pair<std::string, std::size_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<std::string, std::size_t>::second);
  counts = {ranked.begin(), ranked.begin() + most_answers};
}

}  // namespace

RowIndex::RowIndex(const std::vector<Row>& rows, const Store* store) {
  auto texts = std::async(std::launch::async, [&] { return TextIndex(rows, store); });
  number_rows(rows);
  count_choices();
  texts_ = texts.get();
}

void RowIndex::number_rows(const std::vector<Row>& rows) {
  std::map<SuiteSlice, std::uint32_t> slices;
  std::map<Result, std::uint32_t> results;
  std::unordered_map<std::string, std::uint32_t> set_names;
  // As in MatchedRows, a set is the rows of one name that were asked in the same round.
  std::unordered_map<std::uint64_t, std::uint32_t> sets;
  entries_.reserve(rows.size());
  const Item* item = nullptr;
  std::uint32_t slice = 0;
  std::uint64_t set_name = 0;
  for (const Row& row : rows) {
    if (std::exchange(item, row.item.get()) != row.item.get()) {
      slice = number_in(slices, {item->suite, item->tags});
      set_name = number_in(set_names, item->suite + "\n" + set_of(*item));
    }
    entries_.push_back({.slice = slice,
                        .result = number_in(results, {row.outcome, row.answer}),
                        .set = number_in(sets, set_name << 32U | static_cast<std::uint32_t>(row.sample))});
  }
  slices_ = in_order_of_number(slices);
  results_ = in_order_of_number(results);
  gather_sets(sets.size());
}

void RowIndex::gather_sets(std::size_t count) {
  set_starts_.assign(count + 1, 0);
  for (const Entry& entry : entries_) ++set_starts_[entry.set + 1];
  std::partial_sum(set_starts_.begin(), set_starts_.end(), set_starts_.begin());
  std::vector<std::size_t> next = set_starts_;
  set_members_.resize(entries_.size());
  for (std::size_t row = 0; row < entries_.size(); ++row) set_members_[next[entries_[row].set]++] = row;
}

void RowIndex::count_choices() {
  std::vector<FilterChoices*> of_slice;
  of_slice.reserve(slices_.size());
  for (const auto& [suite, tags] : slices_) of_slice.push_back(&choices_[suite]);
  std::vector<std::size_t> rows_in_slice(slices_.size());
  for (const Entry& entry : entries_) {
    FilterChoices& choices = *of_slice[entry.slice];
    ++rows_in_slice[entry.slice];
    ++choices.rows;
    choices.has_pairs = choices.has_pairs || members_of(entry.set).size() > 1;
    if (const std::string& answer = results_[entry.result].second; !answer.empty()) ++choices.answers[answer];
  }
  for (std::size_t i = 0; i < slices_.size(); ++i) {
    for (const auto& [key, value] : slices_[i].second) {
      if (!value.empty()) of_slice[i]->slices[key][value] += rows_in_slice[i];
    }
  }
  for (auto& [suite, choices] : choices_) keep_commonest(choices.answers);
}

std::span<const std::size_t> RowIndex::members_of(std::uint32_t set) const {
  return std::span(set_members_).subspan(set_starts_[set], set_starts_[set + 1] - set_starts_[set]);
}

std::vector<bool> RowIndex::slices_with(const std::string& suite, const Tags& tags) const {
  if (!suite.empty() && !choices_.contains(suite))
    throw Refusal(Refusal::Cause::bad_request, "This run has no suite \"{}\". It has {}.", suite,
                  fmt::join(std::views::keys(choices_), ", "));
  for (const std::string& key : std::views::keys(tags)) {
    if (std::ranges::none_of(choices_, [&](const auto& each) { return each.second.slices.contains(key); }))
      throw Refusal(Refusal::Cause::bad_request, "No item of this run has a \"{}\" to slice by.", key);
  }
  std::vector<bool> passing;
  passing.reserve(slices_.size());
  for (const SuiteSlice& slice : slices_) {
    const auto has = [&](const auto& wanted) { return tag(slice.second, wanted.first) == wanted.second; };
    passing.push_back((suite.empty() || slice.first == suite) && std::ranges::all_of(tags, has));
  }
  return passing;
}

std::vector<std::size_t> RowIndex::select(const RowFilter& filter, Audience audience) const {
  const std::vector<bool> slices = slices_with(filter.suite, filter.slice);
  std::vector<bool> results;
  results.reserve(results_.size());
  for (const auto& [outcome, answer] : results_)
    results.push_back(filter.outcome.value_or(outcome) == outcome &&
                      (filter.answer.empty() || answer == filter.answer));
  TextIndex::Search search(texts_, filter.search);
  const auto has_text = [&](std::size_t row) {
    // A count of matches would give a hidden text away, a letter at a time.
    const bool is_hidden = audience == Audience::visitor && may_hold_error(results_[entries_[row].result].first);
    return search.is_in_prompt(row) || (!is_hidden && search.is_in_reply(row));
  };
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < entries_.size(); ++row) {
    if (slices[entries_[row].slice] && results[entries_[row].result] && (filter.search.empty() || has_text(row)))
      rows.push_back(row);
  }
  return rows;
}

std::vector<std::size_t> RowIndex::first_of_each_set(const std::vector<std::size_t>& selected,
                                                     const PartnerFilter& filter) const {
  const std::vector<bool> slices = slices_with("", filter.slice);
  const auto mark_of = [&](std::size_t row) { return filter.must_differ ? entries_[row].result : row; };
  // A row has a partner if a possible partner has another mark than its own. Two marks of a set are enough to tell.
  struct Marks {
    std::optional<std::size_t> first;
    bool has_second = false;
    bool is_taken = false;
  };
  std::vector<Marks> sets(set_starts_.size() - 1);
  for (std::size_t row = 0; row < entries_.size(); ++row) {
    if (!slices[entries_[row].slice]) continue;
    Marks& marks = sets[entries_[row].set];
    if (!marks.first) marks.first = mark_of(row);
    marks.has_second = marks.has_second || marks.first != mark_of(row);
  }
  std::vector<std::size_t> firsts;
  for (const std::size_t row : selected) {
    Marks& marks = sets[entries_[row].set];
    if (marks.is_taken || !marks.first || (!marks.has_second && marks.first == mark_of(row))) continue;
    marks.is_taken = true;
    firsts.push_back(row);
  }
  return firsts;
}

std::vector<std::size_t> RowIndex::partners_of(std::size_t row, const PartnerFilter& filter) const {
  const std::vector<bool> slices = slices_with("", filter.slice);
  const Entry& own = entries_.at(row);
  std::vector<std::size_t> partners;
  for (const std::size_t other : members_of(own.set)) {
    if (other != row && slices[entries_[other].slice] && (!filter.must_differ || entries_[other].result != own.result))
      partners.push_back(other);
  }
  return partners;
}

}  // namespace evenhand::explorer
