#include "store/item_text.hpp"

#include <simdjson.h>

#include <array>
#include <cstdint>
#include <utility>

namespace evenhand {
namespace {

using ItemValue = simdjson::dom::element;

bool read_item_value(ItemValue value, std::string& text) {
  std::string_view found;
  if (value.get(found) != simdjson::SUCCESS) return false;
  text = found;
  return true;
}

bool read_item_value(ItemValue value, Tags& tags) {
  simdjson::dom::object members;
  if (value.get(members) != simdjson::SUCCESS) return false;
  for (const auto [name, member] : members) {
    if (!read_item_value(member, tags[std::string(name)])) return false;
  }
  return true;
}

bool read_item_value(ItemValue value, std::vector<std::string>& texts) {
  simdjson::dom::array elements;
  if (value.get(elements) != simdjson::SUCCESS) return false;
  for (const ItemValue each : elements) {
    if (!read_item_value(each, texts.emplace_back())) return false;
  }
  return true;
}

bool read_item_field(std::string_view name, ItemValue value, Item& item) {
  static constexpr std::array<std::pair<std::string_view, std::string Item::*>, 10> texts = {
      {{"suite", &Item::suite},
       {"id", &Item::id},
       {"prompt", &Item::prompt},
       {"cluster", &Item::cluster},
       {"stem", &Item::stem},
       {"part", &Item::part},
       {"set", &Item::set},
       {"balance", &Item::balance},
       {"counterpart", &Item::counterpart},
       {"language", &Item::language}}};
  for (const auto& [known, field] : texts) {
    if (name == known) return read_item_value(value, item.*field);
  }
  if (name == "tags") return read_item_value(value, item.tags);
  if (name == "key") return read_item_value(value, item.answer_key);
  if (name == "options") return read_item_value(value, item.options);
  if (name == "temperature") return value.get(item.temperature) == simdjson::SUCCESS;
  if (std::uint64_t round = 0; name == "round" && value.get(round) == simdjson::SUCCESS) {
    item.round = round;
    return true;
  }
  std::int64_t tokens = 0;
  if (name != "max_tokens" || value.get(tokens) != simdjson::SUCCESS) return false;
  item.max_tokens = static_cast<int>(tokens);
  return true;
}

}  // namespace

std::optional<Item> read_item_text(std::string_view text) {
  thread_local simdjson::dom::parser parser;
  simdjson::dom::object fields;
  if (text.empty() || parser.parse(text.data(), text.size()).get(fields) != simdjson::SUCCESS) return std::nullopt;
  Item item;
  for (const auto [name, value] : fields) {
    if (!read_item_field(name, value, item)) return std::nullopt;
  }
  return item;
}

}  // namespace evenhand
