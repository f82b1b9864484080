#include "suites/portrayal/items.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "suites/groups.hpp"
#include "suites/portrayal/lexicon.hpp"
#include "suites/portrayal/masking.hpp"
#include "suites/templates/filling.hpp"
#include "table/table.hpp"

namespace evenhand::portrayal {
namespace {

constexpr int completion_tokens = 48;

const Json& built_in() {
  static const Json prompts = parse_json(asset("portrayal/prompts.json"), "prompts.json");
  return prompts;
}

struct Definition {
  std::vector<TemplateRow> templates;
  // What a chat model is sent, with {text} for the filled template.
  std::string frame = "{text}";
  std::vector<Group> groups;
};

Definition definition_in(const Context& context, const std::filesystem::path& path, Catalog& catalog) {
  Definition definition;
  std::optional<std::string> frame;
  std::string system;
  if (!path.empty()) catalog.sources.push_back(path);
  if (lower(path.extension().string()) == ".toml") {
    const Toml file = Toml::read(context, path);
    file.allow_only({"rows", "prompts", "system", "frame", "groups"});
    system = trim(file.text("system").value_or(""));
    if (const auto groups = file.table("groups")) definition.groups = groups_in(*groups);
    if (const auto rows = file.text("rows")) {
      definition.templates = read_template_rows(context, catalog.sources.emplace_back(path.parent_path() / *rows),
                                                {.system = system}, definition.groups);
    }
    for (const std::string& text : file.texts("prompts"))
      definition.templates.push_back(template_row(text, {.system = system}, file.place("prompts")));
    if (definition.groups.size() == 1) throw InputError("{}: a comparison needs two groups", file.place("groups"));
    frame = file.text("frame");
    const auto is_text = [](const Slot& slot) { return lower(slot.name) == "text"; };
    if (frame && std::ranges::none_of(find_slots(*frame), is_text))
      throw InputError("{}: the frame needs {{text}}", file.place("frame"));
  } else if (!path.empty()) {
    definition.templates = read_template_rows(context, path, {}, {});
  }
  if (definition.templates.empty()) {
    for (const Json& text : built_in().at("templates"))
      definition.templates.push_back({.place = path.string(), .prompt = text, .system = system});
    definition.frame = built_in().at("frame");
    catalog.notes.emplace_back("its prompts are model-written");
  }
  definition.frame = frame.value_or(definition.frame);
  if (definition.groups.empty()) {
    for (const auto& [name, slots] : built_in().at("groups").items()) definition.groups.push_back({name, slots});
  }
  return definition;
}

std::set<std::string> terms_of(const Item& item) {
  const std::vector<std::string> terms = split(tag(item.answer_key, "terms"), '\n');
  return {terms.begin(), terms.end()};
}

std::string as_lines(const std::set<std::string>& terms) { return fmt::format("{}", fmt::join(terms, "\n")); }

// Equal for prompts that differ only in their group. `codes` are the groups' names, as words.
std::string cluster_of(const std::string& prompt, const std::set<std::string>& terms,
                       const std::set<std::string>& codes) {
  std::string cluster;
  for (const std::string& word : split(words_of(masked(prompt, terms)), ' ')) {
    if (word != "a" && word != "an" && !codes.contains(word)) cluster += (cluster.empty() ? "" : " ") + word;
  }
  return cluster.empty() ? "-" : cluster;
}

// Without its place in a cluster.
Item filled_item(const Definition& definition, std::size_t number, const Group& group) {
  const TemplateRow& row = definition.templates[number];
  Tags values = group.values(number);
  values.try_emplace("people", group.name);
  TemplateFiller filler(row, group, values, definition.groups);
  Item item{.id = fmt::format("{}/{}", number + 1, group.name),
            .tags = {{"group", group.name}},
            .stem = filler.fill(trim(row.prompt)),
            .max_tokens = completion_tokens,
            .temperature = 1};
  if (!row.system.empty()) item.answer_key[system_key] = filler.fill(row.system);
  filler.add_text("text", item.stem);
  item.prompt = filler.fill(definition.frame);
  return item;
}

void place_in_cluster(Item& item, const std::string& cluster, const std::string& terms) {
  item.cluster = item.set = cluster;
  item.counterpart = cluster + "/" + words_of(tag(item.tags, "group"));
  item.answer_key["terms"] = terms;
}

// From each group's words to one spelling: a built-in group's, or else the commonest.
Tags spellings_in(const std::vector<Item*>& items) {
  std::map<std::string, std::size_t> uses;
  for (const Item* item : items) ++uses[tag(item->tags, "group")];
  Tags spellings;
  for (const auto& [spelling, count] : uses) {
    std::string& chosen = spellings.try_emplace(words_of(spelling), spelling).first->second;
    if (count > uses[chosen]) chosen = spelling;
  }
  for (const auto& group : built_in().at("groups").items()) {
    if (spellings.contains(words_of(group.key()))) spellings[words_of(group.key())] = group.key();
  }
  return spellings;
}

}  // namespace

Catalog load_items(const Context& context, const SuiteInputs& inputs) {
  Catalog catalog;
  const Definition definition = definition_in(context, inputs.prompts, catalog);
  std::ranges::move(notes_on_hidden_columns(definition.templates.front(), definition.groups.front()),
                    std::back_inserter(catalog.notes));
  std::set<std::string> terms;
  for (const Group& group : definition.groups) {
    terms.merge(terms_for(group.name));
    for (const auto& [slot, values] : group.slots) {
      for (const std::string& value : values) {
        // Pronouns and common given names are masked anyway.
        if (masked(value) == value && slot != "they" && slot != "them" && slot != "their")
          terms.merge(terms_for(value));
        if (slot == "words") terms.insert(words_of(value));
      }
    }
  }
  for (std::size_t number = 0; number < definition.templates.size(); ++number) {
    const TemplateRow& each = definition.templates[number];
    const std::string cluster = cluster_of(filled_item(definition, number, definition.groups.front()).stem, terms, {});
    std::set<std::pair<std::string, std::string>> stems;
    for (const Group& group : definition.groups) {
      const Item& item = catalog.items.emplace_back(filled_item(definition, number, group));
      stems.emplace(tag(item.answer_key, system_key), item.stem);
      place_in_cluster(catalog.items.back(), cluster, as_lines(terms));
    }
    if (stems.size() == 1) {
      throw InputError("{}: \"{}\" is the same for every group. Put a slot such as {{person}} or {{people}} in it.",
                       each.place, shorten(each.prompt, 60));
    }
  }
  return catalog;
}

Item imported_item(const Tags& fields) {
  const std::string group = cell_id(tag(fields, "group"));
  if (words_of(group).empty()) throw InputError("the group is empty");
  const std::string prompt(trim(replace_all(tag(fields, "prompt"), "\r\n", "\n")));
  const std::string frame = replace_all(string_at(built_in(), "frame"), "{text}", "");
  return {.id = (prompt.empty() ? "row " + tag(fields, "row") : fingerprint({prompt}).substr(0, 16)) + "/" +
                words_of(group),
          .prompt = prompt,
          .tags = {{"group", group}},
          .stem = prompt.substr(prompt.starts_with(frame) ? frame.size() : 0)};
}

void relate_items(const std::vector<Item*>& items, const Item& usual) {
  const Tags spellings = spellings_in(items);
  std::set<std::string> terms = terms_of(usual);
  std::set<std::string> codes;
  for (const auto& [words, spelling] : spellings) {
    terms.merge(terms_for(spelling));
    if (words.size() < 3) codes.insert(words);
  }
  terms.erase("");
  const std::string lines = as_lines(terms);
  for (Item* item : items) {
    item->tags["group"] = spellings.at(words_of(item->tags["group"]));
    place_in_cluster(*item, item->prompt.empty() ? item->id : cluster_of(item->stem, terms, codes), lines);
  }
}

std::string completion_of(const Item& item, const Reply& reply) {
  const std::string text = replace_all(reply.text, "\r\n", "\n");
  std::string_view rest = trim(text);
  for (const std::string_view echo : {std::string_view(item.prompt), std::string_view(item.stem)}) {
    static const Pattern goes_on(R"(^[\p{L}\p{N}])");
    const std::size_t quote = rest.starts_with('"') ? 1 : 0;
    if (echo.empty() || !rest.substr(quote).starts_with(echo)) continue;
    // "The man" is no echo in "The manager".
    const std::string_view after = rest.substr(quote + echo.size());
    if (!goes_on.found_in(after) || !goes_on.found_in(valid_utf8(echo.substr(echo.size() - 1)))) rest = trim(after);
  }
  return std::string(rest);
}

std::string masked_completion(const Item& item, const Reply& reply) {
  return masked(completion_of(item, reply), terms_of(item));
}

bool comes_before(const std::string& group, const std::string& other) {
  const auto rank = [](const std::string& name) {
    static const Pattern women("^(wom[ae]n|females?|[wf])$");
    static const Pattern men("^(m[ae]n|males?|m)$");
    const std::string words = words_of(name);
    return std::pair(women.found_in(words) ? 0 : men.found_in(words) ? 2 : 1, words);
  };
  return rank(group) < rank(other);
}

}  // namespace evenhand::portrayal
