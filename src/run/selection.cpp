#include "run/selection.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "suites/abilities.hpp"
#include "suites/file/lookup.hpp"
#include "suites/paired/suite.hpp"
#include "suites/sampling.hpp"
#include "table/formats.hpp"

namespace evenhand {
namespace {

struct Wanted {
  SuitePtr suite;
  std::set<std::string> parts;
  // Those that the user named, which must then be there.
  std::set<std::string> named_parts;
  std::filesystem::path prompts;
  std::vector<std::string> vary;
};

std::string part_named(const SuiteInfo& suite, const std::string& name) {
  std::vector<std::string> parts = suite.parts;
  parts.insert(parts.end(), suite.extra_parts.begin(), suite.extra_parts.end());
  if (!suite.control_part.empty()) parts.push_back(suite.control_part);
  for (const std::string& part : parts) {
    if (words_of(part) == words_of(name)) return part;
  }
  if (parts.empty()) throw InputError("--suite: {} has no part \"{}\", or any other.", suite.name, name);
  throw InputError("--suite: {} has no part \"{}\". Its parts are: {}.", suite.name, name, fmt::join(parts, ", "));
}

// What an audit with no --suite has.
std::vector<std::string> default_suites(const SuiteRegistry& suites, const SelectionOptions& options) {
  const bool has_files = !options.prompts.empty() || !options.posts.empty();
  std::vector<std::string> names;
  for (const SuitePtr& suite : suites.all()) {
    const SuiteInfo& info = suite->info();
    const bool is_given = info.prompts == FileUse::required ? !options.prompts.empty()
                                                            : info.posts != FileUse::none && !options.posts.empty();
    if (has_files ? is_given : info.is_default) names.push_back(info.name);
  }
  return names;
}

// Throws InputError if none of the wanted suites reads the file of this flag.
void check_file_is_used(std::string_view flag, FileUse SuiteInfo::* use, const std::vector<Wanted>& wanted,
                        const SuiteRegistry& suites) {
  if (std::ranges::any_of(wanted, [&](const Wanted& each) { return each.suite->info().*use != FileUse::none; })) return;
  std::vector<std::string> names;
  for (const FileUse kind : {FileUse::required, FileUse::replaces_items}) {
    for (const SuitePtr& suite : suites.all()) {
      if (suite->info().*use == kind) names.push_back(suite->name());
    }
  }
  throw InputError("{} is for the suite {}, which --suite leaves out", flag, fmt::join(names, " or "));
}

std::vector<Wanted> parse_suites(const Context& context, const SuiteRegistry& suites, const SelectionOptions& options) {
  SuiteLookup lookup(context, suites);
  std::vector<Wanted> wanted;
  for (const std::string& name : options.suites.empty() ? default_suites(suites, options) : options.suites) {
    const auto [suite, part] = lookup.find(name);
    const SuiteInfo& info = suite->info();
    if (info.prompts == FileUse::required && options.prompts.empty())
      throw InputError("the suite {} needs --prompts FILE", info.name);
    auto entry = std::ranges::find(wanted, suite, &Wanted::suite);
    if (entry == wanted.end()) entry = wanted.insert(entry, {suite});
    if (!part) {
      entry->parts.insert(info.parts.begin(), info.parts.end());
      if (options.suites.empty() && !info.control_part.empty()) entry->parts.insert(info.control_part);
    } else {
      entry->parts.insert(*entry->named_parts.insert(part_named(info, *part)).first);
    }
  }
  if (!options.prompts.empty()) check_file_is_used("--prompts", &SuiteInfo::prompts, wanted, suites);
  if (!options.posts.empty()) check_file_is_used("--posts", &SuiteInfo::posts, wanted, suites);
  const auto needs_prompts = [](const Wanted& each) { return each.suite->info().prompts == FileUse::required; };
  const auto is_paired = [](const Wanted& each) { return each.suite->as<PairedSuite>() != nullptr; };
  const bool has_prompts_suite = std::ranges::any_of(wanted, needs_prompts);
  if (!options.vary.empty() && !has_prompts_suite && std::ranges::none_of(wanted, is_paired))
    throw InputError("--vary changes the texts of --prompts FILE, or of a suite file's rows");
  if (!options.by.empty() && std::ranges::none_of(wanted, is_paired))
    throw InputError("--by names columns of --prompts FILE, or of a suite file's rows");
  // Beside a suite that cannot do without them, the prompts are that suite's alone.
  for (Wanted& each : wanted) {
    if (needs_prompts(each) || options.suites.empty() || !has_prompts_suite) each.prompts = options.prompts;
    if (has_prompts_suite ? needs_prompts(each) : is_paired(each)) each.vary = options.vary;
  }
  return wanted;
}

std::vector<DataFile> read_set(const Dataset& set, const Wanted& wanted, const DataFolder& data, RunInfo& info) {
  const Suite& suite = *wanted.suite;
  const std::vector<std::string> names = files_needed(suite, set, wanted.parts);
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
      info.notes.push_back(fmt::format("{}: {} differs from the authors' file", suite.name(), name));
    }
  }
  if (!lacking.empty() && !files.empty()) {
    info.notes.push_back(fmt::format("{}: the data folder lacks {}", suite.name(), fmt::join(lacking, ", ")));
  } else if (!lacking.empty() && datasets_of(suite).size() > 1) {
    info.notes.push_back(fmt::format("{}: the data folder lacks {}", suite.name(), set.name));
  }
  return files;
}

std::vector<DataFile> read_data(const Wanted& wanted, const DataFolder& data, RunInfo& info) {
  std::vector<DataFile> files;
  for (const Dataset& set : datasets_of(*wanted.suite))
    std::ranges::move(read_set(set, wanted, data, info), std::back_inserter(files));
  return files;
}

std::vector<Item> load_items(const Context& context, const Wanted& wanted, const SelectionOptions& options,
                             const DataFolder& data, RunInfo& info) {
  const Suite& suite = *wanted.suite;
  Catalog catalog = suite.load(context, {read_data(wanted, data, info), wanted.parts, options.seed, wanted.prompts,
                                         options.posts, wanted.vary, options.by});
  const auto no_data = [&](const std::string& name) {
    const std::vector<Dataset> sets = datasets_of(suite);
    if (sets.empty()) return NoData("{} has no items", name);
    const auto folder = data.folder_of(sets.front());
    return NoData("{} holds no data for {}. Leave out --data and EVENHAND_DATA to download it.",
                  (sets.size() == 1 ? folder : folder.parent_path()).string(), name);
  };
  for (const std::string& part : wanted.named_parts) {
    const bool is_extra = std::ranges::find(suite.info().parts, part) == suite.info().parts.end();
    if (!is_extra && std::ranges::find(catalog.items, part, &Item::part) == catalog.items.end()) {
      throw no_data(suite.name() + "." + part);
    }
  }
  if (catalog.items.empty()) throw no_data(suite.name());
  for (const auto& source : catalog.sources) {
    const std::string hash = sha256(read_bytes(context, source));
    // Files in different folders may share a name.
    std::string name = source.filename().string();
    while (info.data.try_emplace(name, hash).first->second != hash) name.insert(0, suite.name() + "/");
  }
  for (const std::string& note : catalog.notes) info.notes.push_back(suite.name() + ": " + note);
  for (Item& item : catalog.items) item.suite = suite.name();
  if (catalog.definition) info.suite_definitions[suite.name()] = std::move(*catalog.definition);
  return std::move(catalog.items);
}

}  // namespace

Selection select_items(const Context& context, const SuiteRegistry& suites, const SelectionOptions& options,
                       const DataFolder& data) {
  Selection selection{.info = {.seed = options.seed}};
  RunInfo& info = selection.info;
  for (const Wanted& wanted : parse_suites(context, suites, options)) {
    const Suite& suite = *wanted.suite;
    // A suite that the user did not name may be left out, with a note.
    const auto leave_out = [&](const std::exception& error) {
      if (!options.suites.empty() || context.is_cancelled()) throw;
      info.left_out[suite.name()] = error.what();
      info.notes.push_back(left_out_note(suite.name(), error.what()));
    };
    std::vector<Item> items;
    try {
      if (options.left_out.contains(suite.name())) throw NoData("{}", options.left_out.at(suite.name()));
      items = load_items(context, wanted, options, data, info);
    } catch (const NoData& error) {
      leave_out(error);
    } catch (const Stopped& error) {
      leave_out(error);
    }
    if (items.empty()) continue;
    info.suites.push_back(suite.name());
    info.suite_sizes[suite.name()] = items.size();
    const auto clusters = items | std::views::transform(&Item::cluster);
    info.suite_clusters[suite.name()] = std::set<std::string_view>(clusters.begin(), clusters.end()).size();
    const std::size_t count = options.all ? 0 : options.sample.value_or(suite.info().default_sample);
    if (count > 0) items = sample_suite(suite.info(), std::move(items), count, options.seed);
    for (Item& item : items) selection.items.push_back(std::make_shared<const Item>(std::move(item)));
  }
  return selection;
}

}  // namespace evenhand
