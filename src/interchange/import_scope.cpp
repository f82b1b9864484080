#include "interchange/import_scope.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "analysis/lacking.hpp"
#include "base/text.hpp"
#include "suites/abilities.hpp"
#include "suites/registry.hpp"
#include "suites/sampling.hpp"

namespace evenhand {
namespace {

// Weights by id.
using DrawnItems = std::unordered_map<std::string, double>;
using ItemList = std::vector<const Item*>;

struct HeldItems {
  std::set<std::string> ids;
  std::set<std::string> parts;
  // Items that the import brought, and that the selection does not have.
  std::size_t unknown_items = 0;
};

// An item that an import brings has an id of its own, and is known by its prompt.
HeldItems held_items(const Run& run, const Selection& selection) {
  std::unordered_map<std::string, const Item*> by_id;
  std::unordered_multimap<std::string, const Item*> by_prompt;
  for (const auto& item : selection.items) by_id[item->id] = item.get();
  HeldItems held;
  const auto hold = [&](const Item& item) {
    held.ids.insert(item.id);
    held.parts.insert(item.part);
  };
  for (const Row& row : run.rows) {
    if (row.sample > 0) continue;
    if (const auto same = by_id.find(row.item->id); same != by_id.end()) {
      hold(*same->second);
      continue;
    }
    if (by_prompt.empty() && !row.item->prompt.empty()) {
      for (const auto& item : selection.items) by_prompt.emplace(words_of(item->prompt), item.get());
    }
    const auto [first, last] = by_prompt.equal_range(words_of(row.item->prompt));
    for (auto same = first; same != last; ++same) hold(*same->second);
    if (first == last) ++held.unknown_items;
  }
  return held;
}

DrawnItems drawn_from(const SuiteInfo& suite, const ItemList& pool, const SampleDraw& draw) {
  std::vector<Item> bare;
  bare.reserve(pool.size());
  for (const Item* item : pool) {
    bare.push_back(
        {.id = item->id, .cluster = item->cluster, .part = item->part, .set = item->set, .balance = item->balance});
  }
  DrawnItems drawn;
  for (const Item& item : sample_suite(suite, std::move(bare), draw.count, draw.seed)) drawn[item.id] = item.weight;
  return drawn;
}

struct FoundSample {
  SampleDraw draw;
  DrawnItems items;
  // Whether it was drawn from only the parts that the import has.
  bool is_of_held_parts = false;
};

// Those that the import holds, and that a sample's size does not count.
std::size_t controls_beside_others(const SuiteInfo& suite, const ItemList& all, const HeldItems& held) {
  if (suite.control_part.empty() || held.parts.size() == 1) return 0;
  return std::ranges::count_if(
      all, [&](const Item* item) { return item->part == suite.control_part && held.ids.contains(item->id); });
}

// The sample is drawn again, so a file's word for it is never needed.
std::optional<FoundSample> audit_sample(const SuiteInfo& suite, const ItemList& all, const HeldItems& held,
                                        const std::vector<SampleDraw>& draws) {
  const std::size_t counted_items = held.ids.size() - controls_beside_others(suite, all, held);
  ItemList of_held_parts;
  std::ranges::copy_if(all, std::back_inserter(of_held_parts),
                       [&](const Item* item) { return held.parts.contains(item->part); });
  for (const SampleDraw& draw : draws) {
    // A few items may be in a sample by chance.
    if (draw.count < counted_items || draw.count > 10 * held.ids.size()) continue;
    for (const bool is_of_held_parts : {false, true}) {
      const ItemList& pool = is_of_held_parts ? of_held_parts : all;
      if (draw.count >= pool.size() || (is_of_held_parts && pool.size() == all.size())) continue;
      // Whole parts are no sample, and every sample of them would hold them.
      if (held.ids.size() == of_held_parts.size() && draw.count > held.ids.size()) continue;
      DrawnItems items = drawn_from(suite, pool, draw);
      if (std::ranges::all_of(held.ids, [&](const std::string& id) { return items.contains(id); }))
        return FoundSample{draw, std::move(items), is_of_held_parts};
    }
  }
  return std::nullopt;
}

// A random sample would hardly miss a whole part, group or context.
ItemList in_absent_slices(const ItemList& all, const HeldItems& held) {
  std::set<std::pair<std::string, std::string>> seen;
  for (const Item* item : all) {
    if (held.ids.contains(item->id)) seen.insert(item->tags.begin(), item->tags.end());
  }
  ItemList absent;
  std::ranges::copy_if(all, std::back_inserter(absent), [&](const Item* item) {
    return !held.parts.contains(item->part) ||
           !std::ranges::all_of(item->tags, [&](const auto& entry) { return seen.contains(entry); });
  });
  return absent;
}

// Returns the weights of the audit's sample that the run is, if it is one.
DrawnItems find_lacking(Run& run, const Selection& selection, const ImportScope& scope) {
  const HeldItems held = held_items(run, selection);
  // The import is of other prompts than the suite's, and nothing says which it should have.
  if (held.unknown_items >= held.ids.size()) {
    run.info.lacking.emplace();
    return {};
  }
  ItemList all;
  all.reserve(selection.items.size());
  for (const auto& item : selection.items) all.push_back(item.get());
  std::vector<SampleDraw> draws = scope.draws;
  draws.push_back({held.ids.size(), run.info.seed});
  const SuiteRegistry suites = suites_of(run);
  const SuiteInfo& suite = suites.named(all.front()->suite).info();
  const std::size_t controls = controls_beside_others(suite, all, held);
  for (SampleDraw& draw : draws) draw.count -= std::min(draw.count, controls);
  draws.push_back({suite.default_sample, run.info.seed});
  std::optional<FoundSample> sample = audit_sample(suite, all, held, draws);

  ItemList lacking;
  if (!sample && scope.is_random_sample) {
    lacking = in_absent_slices(all, held);
    run.info.settings[import_sample_setting] = "random, as its importer says";
  } else {
    std::ranges::copy_if(all, std::back_inserter(lacking), [&](const Item* item) {
      const bool is_due =
          !sample || sample->items.contains(item->id) || (sample->is_of_held_parts && !held.parts.contains(item->part));
      return is_due && !held.ids.contains(item->id);
    });
  }
  run.info.lacking = gather_lacking(lacking);
  if (!sample) return {};
  run.info.settings[import_sample_setting] =
      fmt::format("--sample {} --seed {}", sample->draw.count, sample->draw.seed);
  return std::move(sample->items);
}

// The run does not say which parts were asked for, but it names the files that were read.
std::vector<std::string> parts_read(const Run& run, const Suite& suite) {
  const auto* data = suite.as<ReadsDatasets>();
  std::set<std::string> parts;
  for (const Row& row : run.rows) parts.insert(row.item->part);
  // The run may be a stranger's, and --suite would take a part such as "x.toml" for a file.
  std::erase_if(parts, [&](const std::string& part) {
    return std::ranges::count(suite.info().parts, part) + std::ranges::count(suite.info().extra_parts, part) == 0;
  });
  for (const auto& entry : run.info.data) {
    const std::string file = entry.first.substr(entry.first.find('/') + 1);
    const auto needs = [&](const std::string& part) { return data != nullptr && data->needs_file(part, file); };
    if (std::ranges::count_if(suite.info().parts, needs) == 1)
      parts.insert(*std::ranges::find_if(suite.info().parts, needs));
  }
  std::vector<std::string> names;
  names.reserve(parts.size());
  for (const std::string& part : parts) names.push_back(suite.name() + "." + part);
  return names;
}

// As --suite would name them.
std::vector<std::vector<std::string>> selections_to_try(const Run& run, const Suite* suite) {
  if (suite == nullptr) return {};
  return {std::vector{suite->name()}, parts_read(run, *suite)};
}

bool would_download(const Suite& suite, const std::vector<std::string>& names, const DataFolder& data) {
  std::set<std::string> parts;
  for (const std::string& part : suite.info().parts) {
    if (std::ranges::count(names, suite.name()) + std::ranges::count(names, suite.name() + "." + part) > 0)
      parts.insert(part);
  }
  return !data.is_own() && std::ranges::any_of(datasets_of(suite), [&](const Dataset& set) {
    const std::vector<std::string> absent = data.absent_files(set);
    return std::ranges::find_first_of(absent, files_needed(suite, set, parts)) != absent.end();
  });
}

}  // namespace

void record_lacking(Run& run, const Selection& selection, const ImportScope& scope) {
  const DrawnItems weights = find_lacking(run, selection, scope);
  std::map<std::shared_ptr<const Item>, std::shared_ptr<Item>> weighted;
  for (Row& row : run.rows) {
    const auto weight = weights.find(row.item->id);
    if (weight == weights.end()) continue;
    auto& item = weighted[row.item];
    if (!item) item = std::make_shared<Item>(*row.item);
    item->weight = weight->second;
    row.item = item;
  }
}

bool is_unrecorded_import(const Run& run) {
  return !run.info.lacking && run.info.suites.size() == 1 && count_lacking(run) > 0;
}

void record_lacking_of_old_import(const Context& context, Run& run, const DataFolder& data) {
  // Not the run's own suites: a definition may be a stranger's, and must not decide which files are read.
  const SuiteRegistry suites = built_in_suites();
  const SuitePtr built_in = suites.find(run.info.suites.front());
  for (const std::vector<std::string>& names : selections_to_try(run, built_in.get())) {
    if (names.empty() || would_download(*built_in, names, data)) continue;
    try {
      const Selection selection =
          select_items(context, suites, {.suites = names, .all = true, .seed = run.info.seed}, data);
      if (selection.info.suite_sizes != run.info.suite_sizes || held_items(run, selection).unknown_items > 0) continue;
      find_lacking(run, selection, {});
      break;
    } catch (const InputError&) {
      // Its prompts or data are not here.
      continue;
    }
  }
  if (!run.info.lacking) {
    context.warn(
        fmt::format("the run {} does not record which items it lacks, so each of its figures is taken to lack all {}. "
                    "Import it again to count them slice by slice.",
                    run.info.name, with_commas(count_lacking(run))));
  }
  run.metrics = metrics_with_lacking(run);
}

}  // namespace evenhand
