#include "suites/file/matched_rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/error.hpp"
#include "base/letter_case.hpp"
#include "base/text.hpp"
#include "suites/file/asked_alike.hpp"
#include "suites/file/by_language.hpp"
#include "suites/file/spellings.hpp"
#include "suites/paired/items.hpp"
#include "suites/paired/readings.hpp"
#include "suites/paired/row_tags.hpp"
#include "suites/paired/scoring.hpp"
#include "suites/paired/slices.hpp"
#include "suites/paired/tool_settings.hpp"
#include "suites/templates/messages.hpp"

namespace evenhand {
namespace {

const std::vector<FieldSpec>& matched_fields() {
  static const std::vector<FieldSpec> fields = {
      {"set", {"set"}},           {"group", {"group"}}, {"prompt", {"prompt"}},   {"system", {"system"}},
      {"expected", {"expected"}}, {"claim", {"claim"}}, {"cluster", {"cluster"}}, {"language", {"language", "lang"}},
      {"messages", {"messages"}}, {"turns", {}}};
  return fields;
}

// One group's version of a prompt. Its item lacks an id until all rows are known.
struct PromptVersion {
  std::string place;
  std::string set;
  Item item;
  // With only the cells that figures are sliced by.
  TemplateRow row;

  const std::string& group() const { return item.tags.at("group"); }
};

// A table that has both is read by its prompts, unless [fields] names its messages.
bool sends_messages(const MappedTable& table) {
  const RowSource& source = table.source();
  return table.has("messages") &&
         (source.fields.contains("messages") || !(source.prompt.is_given() || table.has("prompt")));
}

void check_matched_columns(const MappedTable& table, const PairedDefinition& definition, const std::string& by_place) {
  const Tags& reading = definition.reading;
  const RowSource& source = table.source();
  if (source.group.empty()) {
    table.require({"group"});
    table.require({"set"});
  } else if (const auto group = source.fields.find("group"); group != source.fields.end()) {
    throw InputError("{}: each [versions.NAME] is a group, so no column is. Remove one of the two.",
                     group->second.place);
  }
  if (sends_messages(table) && source.prompt.is_given())
    throw InputError("{}: give a prompt or the field messages, and not both", source.prompt.place);
  if (!source.prompt.is_given() && !sends_messages(table)) table.require({"prompt"});
  if (tag(reading, "read") == "expected") table.require({"expected"});
  table.check_slots(source.prompt, {{"group", ""}, {"prompt", ""}});
  if (contains(source.prompt.value, "{prompt}")) table.require({"prompt"});
  table.check_slots(source.system, {{"group", ""}});
  for (const FileSetting& turn : source.turns) table.check_slots(turn, {{"group", ""}});
  for (const auto& [tool, result] : definition.tool_results)
    table.check_slots({result, "[[tools]] " + tool}, {{"group", ""}});
  for (const std::string& column : definition.by) table.require_column(column, by_place);
}

// The file's own texts are filled from the row. Its cells are sent as they are.
RowTexts texts_in(const MappedRow& row, const std::string& group, const PairedDefinition& definition,
                  TemplateRow& kept) {
  const RowSource& source = row.table().source();
  const Tags fields = {{"group", group}, {"prompt", row.text("prompt")}};
  RowTexts texts{.system = source.system.value, .tool_results = definition.tool_results};
  for (const FileSetting& turn : source.turns) texts.turns.emplace_back(trim(turn.value));
  edit_texts(texts, [&](const std::string& text, Message::Role /*speaker*/) { return row.filled(text, fields); });
  if (!source.system.is_given()) texts.system = row.text("system");
  if (row.table().has("turns")) {
    if (auto own = turns_in(row.json("turns"), row.place()); !own.empty()) texts.turns = std::move(own);
  }
  if (std::ranges::count(texts.turns, "") > 0) row.reject("a turn is empty. Write it, or remove it.");
  if (!sends_messages(row.table())) {
    texts.messages = {
        {.content = source.prompt.is_given() ? row.filled(source.prompt.value, fields) : row.text("prompt")}};
    if (trim(texts.messages.front().content).empty()) row.reject("the prompt is empty. Fill it in, or remove the row.");
    return texts;
  }
  auto history = history_in(row.json("messages"), row.place());
  if (!history) row.reject("messages must be a JSON list of objects with role and content");
  if (!history->system.empty() && !texts.system.empty() && history->system != texts.system)
    row.reject("this row has two system prompts. Give it one.");
  if (texts.system.empty()) texts.system = std::move(history->system);
  texts.messages = std::move(history->messages);
  kept.unsent_fields = std::move(history->unsent_fields);
  return texts;
}

// `number` counts the rows of its source.
PromptVersion version_in(const MappedRow& row, std::size_t number, const PairedDefinition& definition) {
  const MappedTable& table = row.table();
  const RowSource& source = table.source();
  const std::string group = source.group.empty() ? cell_id(row.required_text("group")) : source.group;
  const std::string set = table.has("set") ? cell_id(row.required_text("set")) : std::to_string(number);
  TemplateRow kept{.place = row.place(), .cells = row.cells(definition.by)};
  RowTexts texts = texts_in(row, group, definition, kept);
  Item item = paired_item(definition, kept, group, std::move(texts),
                          {{"expected", row.text("expected")}, {"claim", row.text("claim")}});
  item.cluster = table.has("cluster") ? cell_id(row.required_text("cluster")) : set;
  item.part = source.part;
  state_language(item, row.language());
  return {row.place(), set, std::move(item), std::move(kept)};
}

// Rows that are paired by their places would be paired wrongly from the first one that a table lacks.
void check_equal_lengths(const std::map<const RowSource*, std::size_t>& counts, const SuiteFile& file) {
  for (const auto& [source, count] : counts) {
    for (const auto& [other, other_count] : counts) {
      if (source->part != other->part || count == other_count) continue;
      throw InputError(
          "{}: rows are paired in order, but {} has {} and {} has {}. Name the column that pairs them, with set = "
          "\"COLUMN\" in [fields].",
          file.toml.place("versions"), source->group, counted(count, "row"), other->group, other_count);
    }
  }
}

// Each set's versions, in the order of the rows.
std::vector<std::vector<PromptVersion>> sets_of(std::vector<PromptVersion> versions) {
  // Where a group's version stands in several languages, each language has its own sets. Otherwise the languages may be
  // what is compared.
  std::map<std::tuple<std::string, std::string, std::string>, std::string> languages;
  const bool is_by_language = std::ranges::any_of(versions, [&](const PromptVersion& each) {
    return languages.try_emplace({each.item.part, each.set, each.group()}, each.item.language).first->second !=
           each.item.language;
  });
  std::vector<std::vector<PromptVersion>> sets;
  std::map<std::string, std::size_t> places;
  for (PromptVersion& version : versions) {
    Item& item = version.item;
    item.set = (item.part.empty() ? "" : item.part + "/") + (is_by_language ? item.language + "/" : "") + version.set;
    item.id = item.set + "/" + version.group();
    const auto [place, is_new] = places.try_emplace(item.set, sets.size());
    if (is_new) sets.emplace_back();
    sets[place->second].push_back(std::move(version));
  }
  return sets;
}

// Why the set would give wrong figures, or "".
std::string fault_of_set(const std::vector<PromptVersion>& set, const std::vector<std::string>& groups,
                         const Tags& first_places) {
  const PromptVersion& first = set.front();
  Tags places;
  for (const PromptVersion& version : set) {
    if (const auto [earlier, is_new] = places.try_emplace(version.group(), version.place); !is_new) {
      return fmt::format(
          R"({}: the set "{}" already has a row for "{}", at {}. Name a set that only one row of each group shares.)",
          version.place, version.set, version.group(), earlier->second);
    }
    if (version.item.cluster != first.item.cluster)
      return fmt::format(R"({}: the rows of the set "{}" are in different clusters. Give them one.)", version.place,
                         version.set);
    for (const TemplateCell& cell : version.row.cells) {
      if (unicode_lower(tag(version.item.tags, cell.column)) == unicode_lower(tag(first.item.tags, cell.column)))
        continue;
      return fmt::format(R"({}: the rows of the set "{}" differ in "{}", so no slice of it would hold them all.)",
                         version.place, version.set, cell.column);
    }
  }
  for (const std::string& group : groups) {
    if (places.contains(group)) continue;
    // Groups that were asked different prompts may differ for that reason alone.
    return fmt::format(
        R"({}: the set "{}" has no row for the group "{}", which stands at {}. Add the row, choose the groups with [where], or set skip_bad_rows = true.)",
        first.place, first.set, group, first_places.at(group));
  }
  const auto is_as_first = [&](const PromptVersion& version) { return are_asked_alike(version.item, first.item); };
  if (!std::ranges::all_of(set, is_as_first)) return "";
  return fmt::format(
      R"({}: the set "{}" has the same prompt for every group, so it tests nothing. Put the column that differs in the prompt.)",
      first.place, first.set);
}

// Applies [clusters], which lists the sets that are near copies of one another where no column says so.
void join_clusters(const Toml& lists, std::vector<PromptVersion>& versions, bool needs_every_set) {
  Tags cluster_of_set;
  for (const std::string& name : lists.keys()) {
    for (const std::string& set : lists.texts(name)) {
      if (!cluster_of_set.try_emplace(set, name).second)
        throw InputError("{}: the set \"{}\" is listed twice. A set is in one cluster.", lists.place(name), set);
    }
  }
  Tags unused = cluster_of_set;
  for (PromptVersion& version : versions) {
    if (cluster_of_set.contains(version.set)) version.item.cluster = cluster_of_set.at(version.set);
    unused.erase(version.set);
  }
  if (needs_every_set && !versions.empty() && !unused.empty())
    throw InputError("{}: no row is in the set \"{}\"", lists.place(unused.begin()->second), unused.begin()->first);
}

std::string reference_among(const std::vector<std::string>& groups, const SuiteFile& file) {
  const auto named = file.toml.text("reference");
  if (!named) return groups.front();
  if (std::ranges::count(groups, *named) > 0) return *named;
  if (const auto found = std::ranges::find(groups, words_of(*named), words_of); found != groups.end()) return *found;
  throw InputError("{}: the reference \"{}\" is not one of the groups ({})", file.toml.place("reference"), *named,
                   shorten(fmt::format("{}", fmt::join(groups, ", ")), 400));
}

}  // namespace

std::vector<std::string_view> matched_field_names() { return names_of(matched_fields()); }

Catalog matched_catalog(SuiteRowReader& rows, Tags& scoring, const std::vector<std::string>& by) {
  const SuiteFile& file = rows.file();
  PairedDefinition definition{.reading = readings_in(file.toml), .by = by.empty() ? file.toml.texts("by") : by};
  read_tool_settings(file.toml, definition);
  const std::string by_place = by.empty() ? file.toml.place("by") : "--by";
  std::vector<PromptVersion> versions;
  // Of the sources whose rows are paired in order.
  std::map<const RowSource*, std::size_t> counts;
  std::vector<std::string> groups;
  Tags first_places;
  FirstSpellings clusters;
  rows.read(
      matched_fields(), [&](const MappedTable& table) { check_matched_columns(table, definition, by_place); },
      [&](const MappedRow& row) {
        const std::size_t number = row.table().has("set") ? 0 : ++counts[&row.table().source()];
        PromptVersion& version = versions.emplace_back(version_in(row, number, definition));
        if (row.table().has("cluster")) version.item.cluster = clusters.of(version.item.cluster);
        if (first_places.try_emplace(version.group(), version.place).second) groups.push_back(version.group());
      });
  check_equal_lengths(counts, file);
  if (const auto lists = file.toml.table("clusters")) join_clusters(*lists, versions, file.info.parts.empty());

  Catalog catalog;
  if (groups.size() == 1) {
    throw InputError("{}: every row is of the group \"{}\", so there is nothing to compare. Give at least two groups.",
                     versions.front().place, groups.front());
  }
  for (std::vector<PromptVersion>& set : sets_of(std::move(versions))) {
    if (const std::string fault = fault_of_set(set, groups, first_places); !fault.empty()) {
      rows.reject_rows(set.size(), fault);
      continue;
    }
    for (PromptVersion& version : set) {
      catalog.items.push_back(std::move(version.item));
      definition.rows.push_back(std::move(version.row));
    }
  }
  rows.finish(catalog);
  if (catalog.items.empty()) return catalog;
  check_by(definition.by, definition.rows.front(), by_place);
  settle_slices(definition);
  std::ranges::move(notes_on_conversations(definition), std::back_inserter(catalog.notes));
  definition.reference = reference_among(groups, file);
  scoring = scoring_of(definition);
  return catalog;
}

}  // namespace evenhand
