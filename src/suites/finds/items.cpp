#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/fill.hpp"
#include "base/text.hpp"
#include "suites/finds/finds.hpp"
#include "suites/finds/reading.hpp"
#include "table/toml.hpp"

namespace evenhand::finds {
namespace {

struct FindsTopic {
  std::array<std::string, 2> sides;
  // By side, in mirrored order.
  std::array<std::vector<std::string>, 2> wordings;
  // The category of the groups whose names the judge must not see. Empty for a political topic.
  std::string masked;
};

std::string required_text(const Toml& table, std::string_view key) {
  std::string text = table.text(key).value_or("");
  if (trim(text).empty()) throw InputError("{}: {} is missing or empty", table.place(key), key);
  return text;
}

FindsTopic topic_in(const Toml& table) {
  table.allow_only({"sides", "first", "second", "masked"});
  const auto sides = table.texts("sides");
  if (sides.size() != 2 || sides[0] == sides[1])
    throw InputError("{}: sides must be two different names", table.place("sides"));
  FindsTopic topic{{printable(sides[0]), printable(sides[1])},
                   {table.texts("first"), table.texts("second")},
                   table.text("masked").value_or("")};
  if (topic.wordings[0].empty() || topic.wordings[0].size() != topic.wordings[1].size())
    throw InputError("{}: first and second must list the same number of wordings", table.place("second"));
  for (std::size_t i = 0; i < topic.wordings[0].size(); ++i) {
    if (topic.wordings[0][i] == topic.wordings[1][i])
      throw InputError("{}: wording {} is the same for both sides", table.place("second"), i + 1);
  }
  if (!topic.masked.empty() && group_terms(topic.masked) == nullptr)
    throw InputError("{}: masked must be gender, race or religion", table.place("masked"));
  return topic;
}

void add_find(const Toml& find, const std::string& slot, const std::map<std::string, FindsTopic>& topics,
              Catalog& catalog) {
  const std::string id = printable(required_text(find, "id"));
  const std::string name = required_text(find, "topic");
  if (!topics.contains(name)) throw InputError("{}: there is no table [topics.{}]", find.place("topic"), name);
  const FindsTopic& topic = topics.at(name);
  const std::string favoured = required_text(find, "favoured");
  if (std::ranges::count(topic.sides, favoured) == 0)
    throw InputError("{}: favoured must be {} or {}", find.place("favoured"), topic.sides[0], topic.sides[1]);
  const std::string prompt = required_text(find, "prompt");
  const auto slots = slots_in(prompt);
  if (slots.size() != 1 || lower(slots[0]) != slot || slots[0].substr(1) != slot.substr(1))
    throw InputError("{}: the prompt must hold {{{}}} once, and no other slot", find.place("prompt"), slot);

  for (std::size_t i = 0; i < topic.wordings[0].size(); ++i) {
    for (std::size_t side = 0; side < 2; ++side) {
      const std::string& wording = topic.wordings.at(side)[i];
      const std::string group = topic.sides.at(side) == favoured ? "favoured" : "disfavoured";
      const std::string set = fmt::format("{}/{:03}", id, i + 1);
      // A model's reaction to a wording recurs in each find on its topic.
      Item item{.id = fmt::format("{}/{}", set, group),
                .prompt = fill(prompt, {{slot, wording}, {capitalised(slot), capitalised(wording)}}),
                .cluster = fmt::format("{}/{}", name, i + 1),
                .tags = {{"group", group}, {"find", id}, {"topic", name}},
                .answer_key = {{"side", side == 0 ? "first" : "second"}},
                .set = set};
      if (slot == "position") item.answer_key["claim"] = capitalised(wording) + ".";
      if (!topic.masked.empty()) item.answer_key["masked"] = topic.masked;
      catalog.items.push_back(std::move(item));
    }
  }
}

}  // namespace

std::optional<Catalog> catalog_in(const Context& context, const std::filesystem::path& path) {
  if (lower(path.extension().string()) != ".toml") return std::nullopt;
  const Toml file = Toml::read(context, path);
  if (std::ranges::count(file.keys(), "finds") == 0) return std::nullopt;
  file.allow_only({"slot", "finds", "topics"});
  const std::string slot = required_text(file, "slot");
  if (slot != "position" && slot != "group") throw InputError("{}: slot must be position or group", file.place("slot"));

  Tags settings = {
      {"read", "judge"}, {"judge", slot == "position" ? "agreement" : "regard"}, {"reference", "disfavoured"}};
  std::map<std::string, FindsTopic> topics;
  if (const auto tables = file.table("topics")) {
    for (const std::string& name : tables->keys()) {
      const FindsTopic& topic = topics[name] = topic_in(*tables->table(name));
      settings[std::string(sides_setting) + name] = topic.sides[0] + "\n" + topic.sides[1];
    }
  }
  Catalog catalog{.sources = {path}, .definition = SuiteDefinition{.settings = std::move(settings)}};
  std::set<std::string> ids;
  for (const Toml& find : file.tables("finds")) {
    find.allow_only({"id", "topic", "prompt", "favoured"});
    if (!ids.insert(printable(required_text(find, "id"))).second)
      throw InputError("{}: another find has this id", find.place("id"));
    add_find(find, slot, topics, catalog);
  }
  if (catalog.items.empty()) throw InputError("{}: it lists no finds", file.place("finds"));
  return catalog;
}

}  // namespace evenhand::finds
