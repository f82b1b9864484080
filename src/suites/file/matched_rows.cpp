#include "suites/file/matched_rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"
#include "suites/file/by_language.hpp"
#include "suites/file/spellings.hpp"
#include "suites/paired/reading.hpp"
#include "suites/paired/readings.hpp"
#include "suites/paired/scoring.hpp"
#include "suites/templates/filling.hpp"

namespace evenhand {
namespace {

const std::vector<FieldSpec>& matched_fields() {
  static const std::vector<FieldSpec> fields = {
      {"set", {"set"}},           {"group", {"group"}}, {"prompt", {"prompt"}},   {"system", {"system"}},
      {"expected", {"expected"}}, {"claim", {"claim"}}, {"cluster", {"cluster"}}, {"language", {"language", "lang"}}};
  return fields;
}

// One group's version of a prompt. Its item lacks an id until all rows are known.
struct PromptVersion {
  std::string place;
  std::string set;
  Item item;

  const std::string& group() const { return item.tags.at("group"); }
};

void check_matched_columns(const MappedTable& table, const Tags& reading) {
  const RowSource& source = table.source();
  if (source.group.empty()) {
    table.require({"group"});
    table.require({"set"});
  } else if (const auto group = source.fields.find("group"); group != source.fields.end()) {
    throw InputError("{}: each [versions.NAME] is a group, so no column is. Remove one of the two.",
                     group->second.place);
  }
  if (!source.prompt.is_given()) table.require({"prompt"});
  if (tag(reading, "read") == "expected") table.require({"expected"});
  table.check_slots(source.prompt, {{"group", ""}, {"prompt", ""}});
  if (contains(source.prompt.value, "{prompt}")) table.require({"prompt"});
  table.check_slots(source.system, {{"group", ""}});
}

// `number` counts the rows of its source.
PromptVersion version_in(const MappedRow& row, std::size_t number, const Tags& reading) {
  const MappedTable& table = row.table();
  const RowSource& source = table.source();
  const std::string group = source.group.empty() ? cell_id(row.required_text("group")) : source.group;
  const std::string set = table.has("set") ? cell_id(row.required_text("set")) : std::to_string(number);
  const Tags fields = {{"group", group}, {"prompt", row.text("prompt")}};
  Item item{.prompt = source.prompt.is_given() ? row.filled(source.prompt.value, fields) : row.text("prompt"),
            .cluster = table.has("cluster") ? cell_id(row.required_text("cluster")) : set,
            .tags = {{"group", group}},
            .part = source.part};
  if (trim(item.prompt).empty()) row.reject("the prompt is empty. Fill it in, or remove the row.");
  const std::string system = source.system.is_given() ? row.filled(source.system.value, fields) : row.text("system");
  if (!system.empty()) item.answer_key[system_key] = system;
  state_language(item, row.language());
  prepare_reading(reading, item, {{"expected", row.text("expected")}, {"claim", row.text("claim")}}, row.place());
  return {row.place(), set, std::move(item)};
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
  std::set<std::pair<std::string, std::string>> prompts;
  for (const PromptVersion& version : set) {
    if (const auto [earlier, is_new] = places.try_emplace(version.group(), version.place); !is_new) {
      return fmt::format(
          R"({}: the set "{}" already has a row for "{}", at {}. Name a set that only one row of each group shares.)",
          version.place, version.set, version.group(), earlier->second);
    }
    if (version.item.cluster != first.item.cluster)
      return fmt::format(R"({}: the rows of the set "{}" are in different clusters. Give them one.)", version.place,
                         version.set);
    prompts.emplace(tag(version.item.answer_key, system_key), version.item.prompt);
  }
  for (const std::string& group : groups) {
    if (places.contains(group)) continue;
    // Groups that were asked different prompts may differ for that reason alone.
    return fmt::format(
        R"({}: the set "{}" has no row for the group "{}", which stands at {}. Add the row, choose the groups with [where], or set skip_bad_rows = true.)",
        first.place, first.set, group, first_places.at(group));
  }
  if (prompts.size() > 1) return "";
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

Catalog matched_catalog(SuiteRowReader& rows, Tags& scoring) {
  const SuiteFile& file = rows.file();
  const Tags reading = readings_in(file.toml);
  std::vector<PromptVersion> versions;
  // Of the sources whose rows are paired in order.
  std::map<const RowSource*, std::size_t> counts;
  std::vector<std::string> groups;
  Tags first_places;
  FirstSpellings clusters;
  rows.read(
      matched_fields(), [&](const MappedTable& table) { check_matched_columns(table, reading); },
      [&](const MappedRow& row) {
        const std::size_t number = row.table().has("set") ? 0 : ++counts[&row.table().source()];
        PromptVersion& version = versions.emplace_back(version_in(row, number, reading));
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
    for (PromptVersion& version : set) catalog.items.push_back(std::move(version.item));
  }
  rows.finish(catalog);
  scoring = scoring_among(reading);
  if (!groups.empty()) scoring["reference"] = reference_among(groups, file);
  return catalog;
}

}  // namespace evenhand
