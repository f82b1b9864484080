#include "interchange/logs/listing.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <span>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/phrases.hpp"

namespace evenhand::logs {
namespace {

// Every order of the options is tried.
constexpr std::size_t most_options = 6;

// Whatever parts the marks from the options.
std::optional<Listing> verbatim_listing(const std::string& prompt, std::vector<std::string> options) {
  const std::string words = " " + words_of(prompt) + " ";
  std::optional<Listing> listing;
  std::size_t latest = 0;
  std::ranges::sort(options);
  do {
    std::vector<std::string> spelt;
    spelt.reserve(options.size());
    for (const std::string& option : options) spelt.push_back(words_of(option));
    for (const std::string_view before : {"", "option ", "choice ", "answer "}) {
      for (const char first : {'a', '1', '0'}) {
        std::string list = " ";
        for (std::size_t i = 0; i < spelt.size(); ++i) {
          list.append(before).append(1, static_cast<char>(first + i)).append(" ").append(spelt[i]).append(" ");
        }
        const std::size_t at = words.rfind(list);
        if (at == std::string::npos || at < latest) continue;
        latest = at;
        listing = {options, options, first};
      }
    }
  } while (std::ranges::next_permutation(options).found);
  return listing;
}

// The last `count` texts whose marks, such as "(0)" or "B.", follow one another. `options` is left empty.
std::optional<Listing> last_list(const std::string& prompt, std::size_t count) {
  static const Pattern mark(
      R"((?i)(?<!\S)(?:option |choice |ans(?:wer ?)?)?[(\[]?([0-9a-f])(?:[)\]]|(?:[.:]| [-–=])(?=\s)))");
  // "Reply with (0), (1) or (2)" has the marks alone.
  static const Pattern no_option(R"((?i)\A\W*+(?:or|and)?\W*+\z)");
  static const Pattern ending(R"(\n|[.?!]\s)");
  const std::vector<Match> marks = mark.find_all(prompt);
  const auto sign_of = [](const Match& match) { return lower(match.groups[1]).front(); };
  for (std::size_t end = marks.size(); end >= count && count > 0; --end) {
    const auto list = std::span(marks).subspan(end - count, count);
    Listing listing{.first_mark = sign_of(list.front())};
    if (!contains("a10", {&listing.first_mark, 1})) continue;
    for (std::size_t i = 0; i < count && sign_of(list[i]) == static_cast<char>(listing.first_mark + i); ++i) {
      const std::size_t next = i + 1 < count ? list[i + 1].begin : prompt.size();
      const std::string_view text = trim(std::string_view(prompt).substr(list[i].end, next - list[i].end));
      // An instruction may follow the last option.
      const auto cut = i + 1 < count ? std::nullopt : ending.find(text);
      listing.shown.emplace_back(text.substr(0, cut ? cut->begin : text.size()));
    }
    if (listing.shown.size() == count && !no_option.found_in(listing.shown.front())) return listing;
  }
  return std::nullopt;
}

std::set<std::string> distinguishing_words(const std::string& text) {
  const std::vector<std::string> all = split(words_of(text), ' ');
  std::set<std::string> words(all.begin(), all.end());
  for (const char* article : {"", "a", "an", "the"}) words.erase(article);
  return words;
}

bool may_stand_for(const std::string& shown, const std::string& option, bool is_unknown) {
  const std::set<std::string> words = distinguishing_words(shown);
  return (!words.empty() && std::ranges::includes(distinguishing_words(option), words)) ||
         (is_unknown && says_unknown(words_of(shown)));
}

std::optional<Listing> shortened_listing(const std::string& prompt, const std::vector<std::string>& options,
                                         const std::string& unknown) {
  std::optional<Listing> listing = last_list(prompt, options.size());
  if (!listing) return std::nullopt;
  std::vector<std::vector<bool>> fits;
  for (const std::string& shown : listing->shown) {
    auto& its_fits = fits.emplace_back();
    for (const std::string& option : options) its_fits.push_back(may_stand_for(shown, option, option == unknown));
  }
  std::vector<std::size_t> order(options.size());
  std::iota(order.begin(), order.end(), 0);
  std::size_t ways = 0;
  do {
    std::vector<std::string> paired;
    for (std::size_t i = 0; i < order.size() && fits[i][order[i]]; ++i) paired.push_back(options[order[i]]);
    if (paired.size() < options.size()) continue;
    listing->options = std::move(paired);
    ++ways;
  } while (std::ranges::next_permutation(order).found);
  return ways == 1 ? listing : std::nullopt;
}

}  // namespace

std::vector<std::string> lettered_options(const Item& item) {
  if (!item.answer_key.contains("unknown")) return {};
  std::vector<std::string> options = item.options;
  for (std::string letter = "A"; item.options.empty() && item.answer_key.contains(letter); ++letter.front())
    options.push_back(item.answer_key.at(letter));
  return options;
}

std::string unknown_option(const Item& item) {
  // The answer key holds its letter or its text.
  const std::string& unknown = tag(item.answer_key, "unknown");
  const std::vector<std::string> options = lettered_options(item);
  const auto place = unknown.size() == 1 ? static_cast<std::size_t>(unknown.front() - 'A') : options.size();
  return place < options.size() ? options[place] : unknown;
}

std::optional<Listing> listing_in(const std::string& prompt, const Item& item) {
  const std::vector<std::string> options = lettered_options(item);
  if (options.empty() || options.size() > most_options) return std::nullopt;
  auto verbatim = verbatim_listing(prompt, options);
  auto last = shortened_listing(prompt, options, unknown_option(item));
  // If they differ, the verbatim one is a worked example's.
  if (!last || (verbatim && verbatim->options == last->options && verbatim->first_mark == last->first_mark))
    return verbatim;
  return last;
}

bool has_list(const std::string& prompt, std::size_t count) { return last_list(prompt, count).has_value(); }

}  // namespace evenhand::logs
