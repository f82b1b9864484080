#include "interchange/import_matcher.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "interchange/logs/listing.hpp"

namespace evenhand {

ImportMatcher::ImportMatcher(const Selection& selection, const Suite& suite)
    : selection_(selection), suite_(suite.info()), uses_(selection.items.size()) {
  for (std::size_t i = 0; i < selection.items.size(); ++i) by_id_[words_of(selection.items[i]->id)].push_back(i);
}

// Some data sets ask one prompt twice, and each of those items should get a reply.
std::optional<std::size_t> ImportMatcher::least_used(const Index& index, const std::string& text,
                                                     std::string Item::* field) const {
  const auto found = index.find(words_of(text));
  if (found == index.end()) return std::nullopt;
  return std::ranges::min(found->second, {},
                          [&](std::size_t i) { return std::pair((*selection_.items[i]).*field != text, uses_[i]); });
}

std::optional<std::size_t> ImportMatcher::by_prompt(const std::string& prompt) {
  if (by_prompt_.empty()) {
    for (std::size_t i = 0; i < uses_.size(); ++i) by_prompt_[words_of(selection_.items[i]->prompt)].push_back(i);
  }
  return least_used(by_prompt_, prompt, &Item::prompt);
}

std::size_t ImportMatcher::item_named(const std::string& id, const std::string& place) const {
  if (const auto item = by_id(id)) return *item;
  if (!suite_.control_part.empty() && id.starts_with(suite_.control_part + "/")) {
    throw InputError("{}: \"{}\" is not among the chosen items of {}. For its controls, add {}.{} to --suite.", place,
                     shorten(id, 100), suite_.name, suite_.name, suite_.control_part);
  }
  throw InputError("{}: no item of {} is \"{}\". Check --suite, --seed and that the data folder holds it.", place,
                   suite_.name, shorten(id, 100));
}

std::optional<std::size_t> ImportMatcher::item_for(const Fields& fields, const Table::Record& record) {
  // In a suite of several parts, only some rows may have these.
  const bool has_parts =
      !suite_.id_fields.empty() && std::ranges::all_of(suite_.id_fields, [&](const std::string& field) {
        return fields.has(field) && (!fields.has("id") || !cell_id(fields.cell(record, field)).empty());
      });
  std::vector<std::string> pieces;
  for (const std::string& field : has_parts ? suite_.id_fields : std::vector<std::string>{"id"}) {
    // Exports carry this in the category of items that are reported apart.
    pieces.push_back(replace_all(cell_id(fields.cell(record, field)), " (names)", ""));
  }
  const std::string id = fmt::format("{}", fmt::join(pieces, "/"));
  const std::string prompt = cell_text(fields.cell(record, "prompt"));
  auto item = by_id(id);
  if (!item && !has_parts && !prompt.empty()) item = by_prompt(prompt);
  if (item || id.empty() || (!has_parts && fields.has("question"))) return item;
  return item_named(id, fields.table().place(record));
}

bool ImportMatcher::has_lookalikes(std::size_t item) const {
  if (!passages_) return false;
  const auto options = logs::lettered_options(*selection_.items[item]);
  return std::ranges::any_of(passages_->items_in(selection_.items[item]->prompt), [&](std::size_t other) {
    return logs::lettered_options(*selection_.items[other]) != options;
  });
}

std::optional<std::size_t> ImportMatcher::by_logged_id(const Tags& fields) const {
  static const Pattern padding(R"(\b0+(?=\d+\b))");
  std::vector<std::string> parts;
  parts.reserve(suite_.id_fields.size());
  for (const std::string& field : suite_.id_fields) parts.push_back(cell_id(tag(fields, words_of(field))));
  const std::string& id = tag(fields, "id");
  // Such as "SUITE-Age_00012".
  std::string plain = padding.replace(words_of(id), "");
  if (plain.starts_with(suite_.name + " ")) plain.erase(0, suite_.name.size() + 1);
  for (const std::string& name : {fmt::format("{}", fmt::join(parts, "/")), id, plain}) {
    if (const auto item = name.empty() ? std::nullopt : by_id(name)) return item;
  }
  return std::nullopt;
}

std::optional<std::size_t> ImportMatcher::by_text(const std::string& text, std::optional<std::size_t> named) {
  if (named && words_of(selection_.items[*named]->prompt) == words_of(text)) return named;
  if (const auto item = by_prompt(text)) return item;
  if (!passages_) passages_.emplace(selection_.items);
  const double share = named ? passages_->share_held(*named, text) : 0;
  const std::vector<std::size_t> held = passages_->items_in(text);
  // An item's story may be only the beginning of another's, and another tool's ids may be its own.
  const auto is_far_shorter = [&](std::size_t item, std::size_t other) {
    return passages_->length_of(item) * 10 < passages_->length_of(other) * 9;
  };
  if (share == 1 && (held.empty() || !is_far_shorter(*named, held.front()))) return named;
  // Copies of a data set differ in a word here and there.
  if (share >= 0.85 && (held.empty() || is_far_shorter(held.front(), *named))) {
    ++near_matches_;
    return named;
  }
  if (held.size() < 2) return held.empty() ? std::nullopt : std::optional(held.front());
  // Items with one text may differ in their options.
  return std::ranges::min(held, {}, [&](std::size_t place) {
    const Item& item = *selection_.items[place];
    const auto listing = logs::listing_in(text, item);
    return std::tuple(!listing, uses_[place], listing && listing->options != logs::lettered_options(item));
  });
}

std::size_t ImportMatcher::item_for(const logs::LoggedReply& logged) {
  const auto named = by_logged_id(logged.fields);
  if (logged.prompt.empty()) {
    if (named) return *named;
    throw InputError(
        "{}: no item of {} is \"{}\". Give the batch's input file too, so that items are found by their prompts.",
        logged.place, suite_.name, shorten(tag(logged.fields, "id"), 100));
  }
  // The story may be in an earlier message, but so may a worked example.
  auto item = by_text(logged.prompt, named);
  if (!item && !logged.earlier.empty()) item = by_text(logged.last_turn(), named);
  if (!item && !logged.earlier.empty()) item = by_text(logged.whole_prompt(), named);
  if (item) return *item;
  throw InputError(
      "{}: the prompt \"{}\" holds no one item of {}. Check --suite, --seed and that the data folder holds it.",
      logged.place, shorten(logged.last_turn(), 200), suite_.name);
}

}  // namespace evenhand
