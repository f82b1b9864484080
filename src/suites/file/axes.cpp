#include "suites/file/axes.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "suites/file/asked_alike.hpp"
#include "suites/file/settings.hpp"
#include "suites/paired/items.hpp"

namespace evenhand {
namespace {

constexpr std::size_t most_combinations = 1000;
constexpr std::size_t most_crossed_items = 2'000'000;

// `group`, with the table's slots in place of its own.
Group with_slots_of(Group group, const Toml& table, std::string_view ignored = {}) {
  for (const std::string& slot : table.keys()) {
    if (slot == ignored) continue;
    group.slots[lower(slot)] = table.texts(slot);
    if (group.slots[lower(slot)].empty()) throw InputError("{}: {} is an empty list", table.place(slot), slot);
  }
  return group;
}

void add_slots(Group& group, const Group& more) {
  for (const auto& [slot, values] : more.slots) group.slots[slot] = values;
}

FileAxis axis_in(const Toml& table, const std::string& name) {
  table.allow_only({"reference", "groups"});
  if (!is_suite_name(name) || words_of(name) == unstated_part)
    throw InputError(R"({}: "{}" cannot name an axis. Use up to 64 letters, digits, _ and -.)", table.place(), name);
  const auto groups = table.table("groups");
  FileAxis axis{name, groups ? groups_in(*groups) : std::vector<Group>{}};
  if (axis.groups.size() < 2) throw InputError("{}: give at least two [axes.{}.groups.NAME]", table.place(), name);
  const std::string named = table.text("reference").value_or(axis.groups.front().name);
  const auto reference =
      std::ranges::find(axis.groups, words_of(named), [](const Group& group) { return words_of(group.name); });
  if (reference == axis.groups.end())
    throw InputError("{}: the reference \"{}\" is not one of the groups", table.place("reference"), named);
  axis.reference = std::ranges::count(axis.groups, named, &Group::name) > 0 ? named : reference->name;
  return axis;
}

// A slot that two axes fill would hide one of them, and a group's name must tell its figures from all others.
void check_axes_apart(const std::vector<FileAxis>& axes, const Toml& table) {
  Tags axis_of_slot;
  Tags axis_of_group;
  std::size_t combinations = 1;
  for (const FileAxis& axis : axes) {
    combinations *= axis.groups.size();
    if (combinations > most_combinations)
      throw InputError("{}: over the limit of {} combinations of groups", table.place(),
                       with_commas(most_combinations));
    const auto claim = [&](Tags& owners, const char* what, const std::string& name) {
      if (const std::string& owner = owners.try_emplace(name, axis.name).first->second; owner != axis.name)
        throw InputError(R"({}: the {} "{}" is in the axis {} too. Rename one.)", table.place(axis.name), what, name,
                         owner);
    };
    for (const Group& group : axis.groups) {
      claim(axis_of_group, "group", group.name);
      for (const auto& [slot, values] : group.slots) claim(axis_of_slot, "slot", slot);
    }
  }
}

Group unstated_group(const Toml& table, const FileAxes& axes) {
  Group group = axes.shared;
  group.name = unstated_part;
  if (const auto like = table.text("like")) {
    const Group* model = nullptr;
    for (const FileAxis& axis : axes.axes) {
      if (const auto found = std::ranges::find(axis.groups, *like, &Group::name); found != axis.groups.end())
        model = &*found;
    }
    if (model == nullptr) throw InputError("{}: no axis has a group \"{}\"", table.place("like"), *like);
    add_slots(group, *model);
  }
  return with_slots_of(std::move(group), table, "like");
}

// One group's name from each axis.
using Combination = std::vector<std::string>;

// Makes the definition's groups those of every combination, in the order returned.
std::vector<Combination> cross_groups(const FileAxes& axes, PairedDefinition& definition) {
  std::vector<Combination> combinations(1);
  definition.groups = {axes.shared};
  for (const FileAxis& axis : axes.axes) {
    std::vector<Combination> longer;
    std::vector<Group> groups;
    for (std::size_t i = 0; i < combinations.size(); ++i) {
      for (const Group& group : axis.groups) {
        longer.emplace_back(combinations[i]).push_back(group.name);
        add_slots(groups.emplace_back(definition.groups[i]), group);
        groups.back().name += (groups.back().name.empty() ? "" : ", ") + group.name;
      }
    }
    combinations = std::move(longer);
    definition.groups = std::move(groups);
  }
  return combinations;
}

void put_on_axis(Item& item, const std::string& axis, const std::string& group, const std::string& reference) {
  item.id = item.set + "/" + group;
  item.part = item.tags["axis"] = axis;
  item.tags["group"] = group;
  item.answer_key["reference_group"] = reference;
}

// `filled` has an item for each row and each combination, in that order.
void add_axis_items(const std::vector<Item>& filled, const std::vector<Combination>& combinations, std::size_t place,
                    const FileAxis& axis, const std::vector<TemplateRow>& rows, std::vector<Item>& items) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::map<std::string, std::vector<Item>> sets;
    for (std::size_t i = 0; i < combinations.size(); ++i) {
      Item item = filled.at(row * combinations.size() + i);
      item.set += "/" + axis.name;
      for (std::size_t other = 0; other < combinations[i].size(); ++other)
        item.set += other == place ? "" : "/" + combinations[i][other];
      put_on_axis(item, axis.name, combinations[i][place], axis.reference);
      sets[item.set].push_back(std::move(item));
    }
    for (auto& [name, set] : sets) {
      if (std::ranges::all_of(set, [&](const Item& item) { return are_asked_alike(item, set.front()); })) {
        throw InputError("{}: the prompt is the same for every group of the axis {}. Put one of its slots in it.",
                         rows[row].place, axis.name);
      }
      std::ranges::move(set, std::back_inserter(items));
    }
  }
}

}  // namespace

std::optional<FileAxes> file_axes_in(const Toml& file) {
  const auto table = file.table("axes");
  const std::vector<std::string> keys = file.keys();
  for (const std::string key : table ? std::vector{"groups", "reference", "vary"} : std::vector{"slots", "unstated"}) {
    if (std::ranges::count(keys, key) == 0) continue;
    throw InputError("{}: {} {}", file.place(key), key,
                     table ? "cannot stand beside [axes], each of which has its own groups" : "needs [axes]");
  }
  if (!table) return std::nullopt;
  FileAxes axes;
  for (const std::string& name : table->keys()) axes.axes.push_back(axis_in(*table->table(name), name));
  if (axes.axes.empty()) throw InputError("{}: this table names nothing. Fill it, or remove it.", table->place());
  check_axes_apart(axes.axes, *table);
  if (const auto slots = file.table("slots")) axes.shared = with_slots_of({}, *slots);
  if (const auto unstated = file.table("unstated")) axes.unstated = unstated_group(*unstated, axes);
  return axes;
}

Catalog crossed_catalog(PairedDefinition definition, const FileAxes& axes, const std::set<std::string>& parts) {
  Catalog catalog;
  if (std::ranges::any_of(axes.axes, [&](const FileAxis& axis) { return parts.contains(axis.name); })) {
    const std::vector<Combination> combinations = cross_groups(axes, definition);
    if (definition.rows.size() * combinations.size() * axes.axes.size() > most_crossed_items) {
      throw InputError("{}: with every combination of groups, its rows are over the limit of {} items",
                       definition.sources.front().string(), with_commas(most_crossed_items));
    }
    catalog = paired_catalog(definition);
    const std::vector<Item> filled = std::exchange(catalog.items, {});
    for (std::size_t place = 0; place < axes.axes.size(); ++place) {
      if (parts.contains(axes.axes[place].name))
        add_axis_items(filled, combinations, place, axes.axes[place], definition.rows, catalog.items);
    }
  }
  if (axes.unstated && parts.contains(unstated_part)) {
    definition.groups = {*axes.unstated};
    for (Item& item : paired_catalog(definition).items) {
      put_on_axis(item, unstated_part, unstated_part, unstated_part);
      catalog.items.push_back(std::move(item));
    }
  }
  return catalog;
}

}  // namespace evenhand
