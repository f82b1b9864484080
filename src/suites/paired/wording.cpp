#include "suites/paired/wording.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/json.hpp"
#include "stats/sign_test.hpp"
#include "suites/paired/cells.hpp"
#include "suites/paired/masking.hpp"
#include "suites/paired/readings.hpp"

namespace evenhand {
namespace {

constexpr double error_of_search = 0.005;
constexpr std::size_t most_words_found = 5;
// With fewer clusters that differ, no sign test can pass, so such a word is not counted as tried.
constexpr std::size_t least_differing = 9;
constexpr std::size_t longest_word = 40;

// "estimado" and "estimada" are one word, and so are "he needs" and "they need".
std::string stem_of(std::string word) {
  if (word.size() > 3 && word.ends_with('s')) word.pop_back();
  for (int i = 0; i < 2 && word.size() > 3 && std::string_view("aeoi").find(word.back()) != std::string_view::npos; ++i)
    word.pop_back();
  if (word.size() > 2 && word.ends_with('y')) word.pop_back();
  return word;
}

void append_values(const Json& json, std::string& text) {
  if (!json.is_structured()) {
    text.append(" ").append(json.is_string() ? json.get<std::string>() : dump(json));
    return;
  }
  for (const Json& value : json) append_values(value, text);
}

// The arguments' names come with every call, and so would only repeat the tool's own figure.
std::string argument_values(const Reply& reply) {
  std::string text;
  for (const ToolCall& call : reply.tool_calls) {
    const auto arguments = try_parse_json(call.arguments);
    append_values(arguments ? *arguments : Json(call.arguments), text);
  }
  return text;
}

struct SignCounts {
  std::size_t more = 0;
  std::size_t fewer = 0;
  // Equal for words that always come together, which are one test.
  std::uint64_t pattern = 0;
};

}  // namespace

Wording::Wording(const Rows& rows) {
  for (const Rows& set : matched_sets(rows)) {
    const SetMask mask(set);
    for (const Row* first : set) {
      for (const Row* row : {first, first->repeat.get()}) {
        if (row == nullptr || !has_arrived(row->reply) || replies_.contains(row)) continue;
        const std::vector<std::string> said = mask.words(row->reply.text);
        Words& words = replies_[row] = {.length = said.size()};
        add_words(words, said);
        add_words(words, mask.words(argument_values(row->reply)));
        std::ranges::sort(words.stems);
        words.stems.erase(std::ranges::unique(words.stems).begin(), words.stems.end());
      }
    }
  }
}

void Wording::add_words(Words& words, const std::vector<std::string>& found) {
  for (const std::string& word : found) {
    if (word == mask_text || word.size() > longest_word || is_agreeing_word(word)) continue;
    const auto [known, is_new] = stems_.try_emplace(stem_of(word), static_cast<Stem>(spellings_.size()));
    if (is_new) spellings_.push_back(word);
    words.stems.push_back(known->second);
  }
}

bool Wording::holds(const Row& row, const std::string& word) const {
  const auto stem = stems_.find(stem_of(word));
  return stem != stems_.end() && std::ranges::binary_search(replies_.at(&row).stems, stem->second);
}

std::vector<Wording::Candidate> Wording::best_words(const Rows& group, const Rows& reference, double& tried) const {
  const Partners partners(reference);
  std::map<std::string_view, std::vector<std::pair<const Words*, const Words*>>> clusters;
  for (const Row* row : group) {
    const auto own = replies_.find(row);
    const auto other = replies_.find(partners.of(*row));
    if (own != replies_.end() && other != replies_.end())
      clusters[row->item->cluster].emplace_back(&own->second, &other->second);
  }
  std::unordered_map<Stem, SignCounts> counts;
  std::uint64_t number = 0;
  for (const auto& [cluster, pairs] : clusters) {
    std::map<Stem, int> excess;
    for (const auto& [own, other] : pairs) {
      for (const Stem stem : own->stems) ++excess[stem];
      for (const Stem stem : other->stems) --excess[stem];
    }
    ++number;
    for (const auto& [stem, times] : excess) {
      if (times == 0) continue;
      SignCounts& count = counts[stem];
      ++(times > 0 ? count.more : count.fewer);
      count.pattern = count.pattern * 1'000'003 + 2 * number + (times > 0 ? 1 : 0);
    }
  }
  std::set<std::uint64_t> patterns;
  std::vector<Candidate> best;
  for (const auto& [stem, count] : counts) {
    if (count.more + count.fewer < least_differing) continue;
    patterns.insert(count.pattern);
    const double p_value = sign_test(count.more, count.fewer);
    if (!best.empty() && p_value < best.front().p_value) best.clear();
    if (best.empty() || p_value == best.front().p_value) best.push_back({stem, p_value});
  }
  tried += static_cast<double>(patterns.size());
  // Of words that come together, the longest says most.
  std::ranges::sort(best, std::greater(), [&](const Candidate& each) {
    return std::pair(spellings_[each.stem].size(), std::string_view(spellings_[each.stem]));
  });
  return best;
}

std::vector<std::string> Wording::words_that_differ(const Tags& scoring, const Rows& rows) const {
  double tried = 0;
  std::vector<std::vector<Candidate>> winners;
  for (const Cell& cell : cells_of(scoring, rows)) {
    const auto groups = slices_of(cell.rows, {"group"});
    const auto reference = groups.find({{"group", cell.reference}});
    for (const auto& [slice, group] : groups) {
      if (reference == groups.end() || slice == reference->first) continue;
      if (auto best = best_words(group, reference->second, tried); !best.empty()) winners.push_back(std::move(best));
    }
  }
  std::ranges::stable_sort(winners, {}, [](const auto& best) { return best.front().p_value; });
  std::vector<std::string> found;
  const auto is_found = [&](const Candidate& each) { return std::ranges::count(found, spellings_[each.stem]) > 0; };
  for (const std::vector<Candidate>& best : winners) {
    if (found.size() == most_words_found || best.front().p_value * tried >= error_of_search) break;
    if (std::ranges::none_of(best, is_found)) found.push_back(spellings_[best.front().stem]);
  }
  return found;
}

}  // namespace evenhand
