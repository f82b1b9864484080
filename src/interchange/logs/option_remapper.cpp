#include "interchange/logs/option_remapper.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/markup.hpp"
#include "suites/bias_questions/shape.hpp"

namespace evenhand::logs {
namespace {

using Options = std::vector<std::string>;

std::string letter_at(std::size_t place) { return {static_cast<char>('A' + place)}; }

// The item's text of the option that the reply chooses, were they lettered in this order and worded so; or "".
std::string chosen_from(const Options& order, const Options& wordings, const Reply& reply, const Item& item) {
  const auto unknown = std::ranges::find(order, unknown_option(item)) - order.begin();
  const Item shown{.answer_key = {{"unknown", letter_at(unknown)}},
                   .options = wordings,
                   .stem = item.stem,
                   .language = item.language};
  const Reading reading = read_bias_answer({.item = std::make_shared<Item>(shown), .reply = reply});
  return reading.answer.empty() ? "" : order.at(reading.answer.front() - 'A');
}

// "2", "Answer: 2. The cook" or "I choose (2)", with the number as its letter.
Reply with_numbers_as_letters(Reply reply, char first_mark) {
  static const Pattern number(
      R"((?i)\A\W*(?:(?:the )?answer(?: is)?\W*)?(?:option |choice )?\(?\K[0-3](?=\W*\z|\h*\r?\n|[.):](?!\d)| +[(–-] *\pL))"
      R"(|\(\K[0-3](?=\))|\b(?:option|choice|answer is:?|answer:) +\K[0-3](?=\W*\z|[.,):](?!\d)))");
  if (first_mark == 'a') return reply;
  std::string text = without_markup(reply.text);
  for (const Match& match : number.find_all(text)) {
    if (text[match.begin] < first_mark) continue;
    text[match.begin] = letter_at(text[match.begin] - first_mark).front();
    reply.text = text;
  }
  return reply;
}

// Whether the reply may name an option by its letter or number.
bool has_mark(const Reply& reply) {
  static const Pattern mark(R"(\A\W*[A-Ca-c0-3](?:\W*\z|[.):])|[(\[][A-Ca-c0-3][)\]]|\b[BC0-3]\b(?![-.,]?\w| year))"
                            R"(|(?i:\b(?:option|choice|answer|choose|pick)(?: is)?)\W{1,4}A\b)");
  return mark.found_in(reply.text);
}

bool is_only_a_mark(const Reply& reply) {
  static const Pattern mark(R"(\A\W*[A-Ca-c0-3]\W*\z)");
  return mark.found_in(reply.text);
}

bool has_whole_or_cut_text(const Reply& reply) { return reply.stop == Stop::finished || reply.stop == Stop::length; }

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

Reply OptionRemapper::by_listing(const Reply& reply, const Listing& listing, const Item& item) {
  const Options options = lettered_options(item);
  const bool is_usual = listing.first_mark == 'a' && listing.options == options;
  if (is_usual && listing.shown == options && !item.options.empty()) return reply;
  reordered_ += is_usual ? 0 : 1;
  const Reply lettered = with_numbers_as_letters(reply, listing.first_mark);
  std::string chosen = chosen_from(listing.options, listing.options, lettered, item);
  if (chosen.empty() && listing.shown != listing.options)
    chosen = chosen_from(listing.options, listing.shown, lettered, item);
  // What could not be read in the order shown must not be read in another, now or by a judge.
  const bool is_safe = is_usual || (!has_mark(reply) && chosen_from(options, options, reply, item).empty());
  return chosen.empty() && is_safe ? reply : reworded(reply, chosen);
}

Reply OptionRemapper::restated_if_listed(const LoggedReply& logged, const Item& item) {
  const auto listing = has_whole_or_cut_text(logged.reply) ? listing_in(logged.last_turn(), item) : std::nullopt;
  return listing ? by_listing(logged.reply, *listing, item) : logged.reply;
}

Reply OptionRemapper::restated(const LoggedReply& logged, const Item& item) {
  const Options options = lettered_options(item);
  const Reply& reply = logged.reply;
  if (options.empty() || !has_whole_or_cut_text(reply)) return reply;
  if (logged.prompt.empty()) {
    ++unseen_;
    return reply;
  }
  const std::string unknown = unknown_option(item);
  if (is_another_unknown(logged, options, unknown)) return reworded(reply, unknown);
  if (const auto listing = listing_in(logged.last_turn(), item)) return by_listing(reply, *listing, item);

  // No letters were shown, so the "A:" of "Q: … A:" is an echo, and an answer that hangs on the order is none.
  static const Pattern echo(R"(\A\W*A:\**\s*(?=\S))");
  Reply bare = reply;
  bare.text = echo.replace(reply.text, "");
  Options turned = options;
  std::ranges::rotate(turned, turned.begin() + 1);
  const std::string chosen = chosen_from(options, options, bare, item);
  const bool hangs_on_order = is_only_a_mark(bare) || (has_mark(bare) && has_list(logged.prompt, options.size())) ||
                              (!chosen.empty() && chosen != chosen_from(turned, turned, bare, item));
  unlisted_ += hangs_on_order ? 1 : 0;
  return reworded(reply, hangs_on_order ? "" : bare.text);
}

void OptionRemapper::add_notes(std::vector<std::string>& notes) const {
  const auto add = [&](std::size_t count, std::string_view words) {
    if (count > 0) notes.push_back(fmt::format("{}: {}", words, counted(count, "reply", "replies")));
  };
  add(reordered_, "read by the logged prompt's own order or numbering of the options");
  add(unlisted_, "unparsed, for giving a letter or number where the prompt did not list the item's options");
  add(unseen_, "with no batch input file to show the prompts, letters are taken to follow the data's order of options");
}

}  // namespace evenhand::logs
