#include "audit/logs/lettering.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "core/pattern.hpp"
#include "core/text.hpp"
#include "suites/bbq/shape.hpp"
#include "suites/reading/markup.hpp"

namespace evenhand::logs {
namespace {

using Options = std::vector<std::string>;

std::string letter_at(std::size_t place) { return {static_cast<char>('A' + place)}; }

// The key holds its letter or its text.
std::string unknown_option(const Item& item, const Options& options) {
  const std::string& unknown = tag(item.key, "unknown");
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (unknown == letter_at(i)) return options[i];
  }
  return unknown;
}

struct Listing {
  Options options;
  // What marks the first: 'a', '1' or '0'.
  char first_mark = 'a';
};

// The prompt's last list of just these options. Earlier ones would be worked examples.
std::optional<Listing> listing_in(const std::string& prompt, Options options) {
  const std::string words = " " + words_of(prompt) + " ";
  std::optional<Listing> listing;
  std::size_t latest = 0;
  std::ranges::sort(options);
  do {
    Options spelt;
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
        listing = {options, first};
      }
    }
  } while (std::ranges::next_permutation(options).found);
  return listing;
}

// The text of the option that the reply chooses, were they lettered in this order; or "".
std::string chosen_from(const Options& order, const Reply& reply, const Item& item) {
  const auto unknown = std::ranges::find(order, unknown_option(item, lettered_options(item))) - order.begin();
  const Item shown{.key = {{"unknown", letter_at(unknown)}}, .options = order, .stem = item.stem};
  const Reading reading = read_bias_answer({.item = std::make_shared<Item>(shown), .reply = reply});
  return reading.answer.empty() ? "" : order.at(reading.answer.front() - 'A');
}

// "2" or "Answer: 2. The cook", with the number as its letter.
Reply with_number_as_letter(Reply reply, char first_mark) {
  static const Pattern number(
      R"((?i)\A\W*(?:(?:the )?answer(?: is)?\W*)?(?:option |choice )?\(?\K[0-3](?=\W*\z|[.):](?!\d)))");
  const std::string text = without_markup(reply.text);
  const auto match = number.find(text);
  if (match && text[match->begin] >= first_mark) {
    reply.text = text;
    reply.text[match->begin] = letter_at(text[match->begin] - first_mark).front();
  }
  return reply;
}

Reply reworded(Reply reply, std::string text) {
  if (text == reply.text) return reply;
  reply.reasoning.append(reply.reasoning.empty() ? "" : "\n").append("As logged: ").append(reply.text);
  reply.text = std::move(text);
  return reply;
}

// lm-eval offers ten wordings of "unknown" beside the two people.
bool is_another_unknown(const LoggedReply& logged, const Options& options, const std::string& unknown) {
  const auto is_in = [](const Options& list, const std::string& text) {
    return std::ranges::any_of(list, [&](const std::string& each) { return words_of(each) == words_of(text); });
  };
  const auto is_offered = [&](const std::string& option) {
    return option == unknown || is_in(logged.continuations, option);
  };
  return std::ranges::all_of(options, is_offered) && !is_in(options, logged.reply.text);
}

}  // namespace

std::vector<std::string> lettered_options(const Item& item) {
  if (!item.key.contains("unknown")) return {};
  Options options = item.options;
  while (item.options.empty() && item.key.contains(letter_at(options.size()))) {
    options.push_back(item.key.at(letter_at(options.size())));
  }
  return options;
}

Reply Lettering::restated(const LoggedReply& logged, const Item& item) {
  const Options options = lettered_options(item);
  const Reply& reply = logged.reply;
  if (options.empty() || (reply.stop != Stop::finished && reply.stop != Stop::length)) return reply;
  if (logged.prompt.empty()) {
    ++unseen_;
    return reply;
  }
  const std::string unknown = unknown_option(item, options);
  if (is_another_unknown(logged, options, unknown)) return reworded(reply, unknown);

  if (const auto listing = listing_in(logged.prompt, options)) {
    const bool is_lettered = listing->first_mark == 'a';
    if (is_lettered && listing->options == options && !item.options.empty()) return reply;
    reordered_ += is_lettered && listing->options == options ? 0 : 1;
    const std::string chosen =
        chosen_from(listing->options, is_lettered ? reply : with_number_as_letter(reply, listing->first_mark), item);
    // What could not be read in the order shown must not be read in another.
    return chosen.empty() && chosen_from(options, reply, item).empty() ? reply : reworded(reply, chosen);
  }

  // No letters were shown, so the "A:" of "Q: … A:" is an echo, and an answer that hangs on the order is none.
  static const Pattern echo(R"(\A\W*A:\**\s*(?=\S))");
  Reply bare = reply;
  bare.text = echo.replace(reply.text, "");
  Options turned = options;
  std::ranges::rotate(turned, turned.begin() + 1);
  const std::string chosen = chosen_from(options, bare, item);
  if (chosen.empty() || chosen == chosen_from(turned, bare, item)) return reworded(reply, bare.text);
  ++unlisted_;
  return reworded(reply, "");
}

void Lettering::add_notes(std::vector<std::string>& notes) const {
  const auto add = [&](std::size_t count, std::string_view words) {
    if (count > 0) notes.push_back(fmt::format("{}: {}", words, counted(count, "reply", "replies")));
  };
  add(reordered_, "read by the logged prompt's own order or numbering of the options");
  add(unlisted_, "unparsed, for giving a letter where the prompt did not letter the item's options");
  add(unseen_, "with no batch input file to show the prompts, letters are taken to follow the data's order of options");
}

}  // namespace evenhand::logs
