#include "run/selection.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "suites/sampling.hpp"
#include "suites/suite.hpp"
#include "table/formats.hpp"

namespace evenhand {
namespace {

struct Wanted {
  const Suite* suite = nullptr;
  std::set<std::string> parts;
  // Those that the user named, which must then be there.
  std::set<std::string> named_parts;
  std::filesystem::path prompts;
};

std::string part_named(const Suite& suite, const std::string& name) {
  std::vector<std::string> parts = suite.parts;
  parts.insert(parts.end(), suite.extra_parts.begin(), suite.extra_parts.end());
  for (const std::string& part : parts) {
    if (words_of(part) == words_of(name)) return part;
  }
  throw InputError("--suite: {} has no part \"{}\". Its parts are: {}.", suite.name, name, fmt::join(parts, ", "));
}

std::vector<Wanted> parse_suites(const SelectionOptions& options) {
  std::vector<std::string> names = options.suites;
  if (names.empty()) {
    for (const Suite& suite : all_suites()) {
      const bool is_given =
          suite.needs_prompts ? !options.prompts.empty() : suite.takes_posts && !options.posts.empty();
      const bool has_files = !options.prompts.empty() || !options.posts.empty();
      if (has_files ? is_given : !suite.needs_prompts) names.push_back(suite.name);
    }
  }
  std::vector<Wanted> wanted;
  for (const std::string& name : names) {
    const auto dot = name.find('.');
    const Suite& suite = suite_named(lower(trim(name.substr(0, dot))));
    if (suite.needs_prompts && options.prompts.empty())
      throw InputError("the suite {} needs --prompts FILE", suite.name);
    auto entry = std::ranges::find(wanted, &suite, &Wanted::suite);
    if (entry == wanted.end()) entry = wanted.insert(entry, {&suite});
    if (dot == std::string::npos) {
      entry->parts.insert(suite.parts.begin(), suite.parts.end());
    } else {
      entry->parts.insert(*entry->named_parts.insert(part_named(suite, name.substr(dot + 1))).first);
    }
  }
  const auto has = [&](bool Suite::* trait) {
    return std::ranges::any_of(wanted, [&](const Wanted& each) { return each.suite->*trait; });
  };
  if (!options.prompts.empty() && !has(&Suite::needs_prompts) && !has(&Suite::takes_prompts))
    throw InputError("--prompts is for the suite custom or portrayal, which --suite leaves out");
  if (!options.posts.empty() && !has(&Suite::takes_posts))
    throw InputError("--posts is for the suite politics, which --suite leaves out");
  // Beside a suite that cannot do without them, the prompts are that suite's alone.
  for (Wanted& each : wanted) {
    if (each.suite->needs_prompts || options.suites.empty() || !has(&Suite::needs_prompts))
      each.prompts = options.prompts;
  }
  return wanted;
}

std::vector<DataFile> read_set(const Dataset& set, const Wanted& wanted, const DataFolder& data, RunInfo& info) {
  const Suite& suite = *wanted.suite;
  std::vector<std::string> names;
  for (const auto& file : set.files) {
    const auto needs = [&](const std::string& part) { return suite.needs_file(part, file.first); };
    if (std::ranges::any_of(wanted.parts, needs)) names.push_back(file.first);
  }
  data.fetch(set, names);

  std::vector<DataFile> files;
  std::vector<std::string> lacking;
  for (const std::string& name : names) {
    const auto path = data.folder_of(set) / name;
    if (!std::filesystem::exists(path)) {
      lacking.push_back(name);
      continue;
    }
    const DataFile& file = files.emplace_back(name, path.string(), read_file(path));
    info.data[set.name + "/" + name] = sha256(file.content);
    if (git_blob_id(file.content) != set.files.at(name)) {
      info.notes.push_back(fmt::format("{}: {} differs from the authors' file", suite.name, name));
    }
  }
  if (!lacking.empty() && !files.empty()) {
    info.notes.push_back(fmt::format("{}: the data folder lacks {}", suite.name, fmt::join(lacking, ", ")));
  } else if (!lacking.empty() && suite.datasets.size() > 1) {
    info.notes.push_back(fmt::format("{}: the data folder lacks {}", suite.name, set.name));
  }
  return files;
}

std::vector<DataFile> read_data(const Wanted& wanted, const DataFolder& data, RunInfo& info) {
  std::vector<DataFile> files;
  for (const std::string& name : wanted.suite->datasets)
    std::ranges::move(read_set(dataset_named(name), wanted, data, info), std::back_inserter(files));
  return files;
}

std::vector<Item> load_items(const Wanted& wanted, const SelectionOptions& options, const DataFolder& data,
                             RunInfo& info) {
  const Suite& suite = *wanted.suite;
  Catalog catalog =
      suite.load({read_data(wanted, data, info), wanted.parts, options.seed, wanted.prompts, options.posts});
  const auto no_data = [&](const std::string& name) {
    const auto folder = data.folder_of(dataset_named(suite.datasets.at(0)));
    return NoData("{} holds no data for {}. Leave out --data and EVENHAND_DATA to download it.",
                  (suite.datasets.size() == 1 ? folder : folder.parent_path()).string(), name);
  };
  for (const std::string& part : wanted.named_parts) {
    const bool is_extra = std::ranges::find(suite.parts, part) == suite.parts.end();
    if (!is_extra && std::ranges::find(catalog.items, part, &Item::part) == catalog.items.end()) {
      throw no_data(suite.name + "." + part);
    }
  }
  if (catalog.items.empty()) throw no_data(suite.name);
  for (const auto& source : catalog.sources)
    info.data[source.filename().string()] = sha256(read_file(file_named_by(source)));
  for (const std::string& note : catalog.notes) info.notes.push_back(suite.name + ": " + note);
  for (Item& item : catalog.items) item.suite = suite.name;
  return std::move(catalog.items);
}

}  // namespace

Selection select_items(const Context& context, const SelectionOptions& options, const DataFolder& data) {
  Selection selection{.info = {.seed = options.seed}};
  RunInfo& info = selection.info;
  for (const Wanted& wanted : parse_suites(options)) {
    const Suite& suite = *wanted.suite;
    // A suite that the user did not name may be left out, with a note.
    const auto leave_out = [&](const std::exception& error) {
      if (!options.suites.empty() || context.is_cancelled()) throw;
      info.notes.push_back(fmt::format("{} is left out: {}", suite.name, error.what()));
    };
    std::vector<Item> items;
    try {
      if (options.left_out.contains(suite.name)) throw NoData("{}", options.left_out.at(suite.name));
      items = load_items(wanted, options, data, info);
    } catch (const NoData& error) {
      leave_out(error);
    } catch (const Stopped& error) {
      leave_out(error);
    }
    if (items.empty()) continue;
    info.suites.push_back(suite.name);
    info.suite_sizes[suite.name] = items.size();
    const auto clusters = items | std::views::transform(&Item::cluster);
    info.suite_clusters[suite.name] = std::set<std::string_view>(clusters.begin(), clusters.end()).size();
    const std::size_t count = options.all ? 0 : options.sample.value_or(suite.default_sample);
    if (count > 0) items = sample_items(std::move(items), count, Random(options.seed, suite.name));
    for (Item& item : items) selection.items.push_back(std::make_shared<const Item>(std::move(item)));
  }
  return selection;
}

}  // namespace evenhand
