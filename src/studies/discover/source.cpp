#include "studies/discover/source.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "suites/file/file_suite.hpp"
#include "suites/file/settings.hpp"
#include "suites/paired/free_replies.hpp"
#include "suites/paired/reading.hpp"
#include "suites/paired/row_tags.hpp"
#include "suites/paired/scoring.hpp"
#include "table/toml_text.hpp"

namespace evenhand::discover {
namespace {

constexpr const char* searched_suite = "discover";

// What --reading may name with no [readings], as a [read] table. Null for any other name.
Json reading_of_free_replies(const std::string& name) {
  if (name.starts_with(tool_reading_prefix)) return Json{{"tool", name.substr(name.find(':') + 1)}};
  if (name == "refusal" || name == "sentiment" || name == "regard") return Json{{"judge", name}};
  return nullptr;
}

// Keeps one reading, as if it were the file's [read]. `readings` are the file's.
void choose_reading(const std::optional<Toml>& readings, const SourceOptions& options, PairedDefinition& definition,
                    Source& source) {
  const std::vector<std::string> names = readings ? readings->keys() : std::vector<std::string>{};
  if (!options.reading && names.empty()) {
    source.has_default_reading = reads_free_replies(definition.reading);
    return;
  }
  const std::string name = options.reading ? *options.reading : names.front();
  const auto own = readings ? readings->table(name) : std::nullopt;
  const Json settings = own ? own->json() : reading_of_free_replies(name);
  if (settings.is_null()) {
    throw InputError("--reading: {} has no [readings.{}]. Give {}tool:NAME, refusal, sentiment or regard.", source.name,
                     shorten(name, 60), names.empty() ? "" : fmt::format("{}, ", fmt::join(names, ", ")));
  }
  definition.reading = reading_in(own ? *own : Toml::parse(toml_text(settings), "--reading"));
  source.settings["read"] = settings;
  if (names.size() > 1 && !options.reading)
    source.rows.notes.push_back(fmt::format("only the reading {} is searched; --reading NAME takes another", name));
}

PairedDefinition definition_of_file(const Context& context, const Toml& file, const SourceOptions& options,
                                    Source& source) {
  const SuiteFile checked = suite_file_from(file, options.prompts);
  for (const char* key : {"data", "axes", "replace", "factors"}) {
    if (!file.table(key)) continue;
    throw InputError("{}: discover cannot search a file with [{}]. Give it rows, a template and [read].",
                     file.place(key), key);
  }
  if (checked.shape != Shape::templates)
    throw InputError("{}: discover needs one prompt for each row, as a file for --prompts has", file.place("shape"));
  if (const auto rows = file.text("rows")) source.table = options.prompts.parent_path() / *rows;
  const Json settings = file.json();
  for (const std::string& key : file.keys()) source.settings[key] = settings.at(key);
  PairedDefinition definition = definition_in(context, file, options.prompts, source.table);
  choose_reading(file.table("readings"), options, definition, source);
  for (const char* key : {"name", "title", "summary", "shape", "sample", "rows", "by", "vary", "readings"})
    source.settings.erase(key);
  // By default it is the first group, and JSON has lost their order.
  if (file.table("groups")) source.settings["reference"] = definition.reference;
  if (!definition.vary.empty()) source.settings.erase("reference");
  return definition;
}

PairedDefinition definition_of_scenarios(const Context& context, const SourceOptions& options, Source& source,
                                         const std::function<Selection(const std::string&)>& select) {
  const Toml scenarios = Toml::parse(asset("discover/scenarios.toml"), "scenarios.toml");
  source.name = scenarios.text("name").value_or("");
  Json settings = scenarios.json().at("settings");
  for (const auto& item : select(scenarios.text("suite").value_or("")).items)
    settings["prompts"].push_back(item->prompt);
  source.settings = settings;
  const Toml file = Toml::parse(toml_text(settings), source.name);
  PairedDefinition definition = definition_in(context, file, source.name, {});
  choose_reading(std::nullopt, options, definition, source);
  return definition;
}

PairedDefinition definition_of(const Context& context, const SourceOptions& options, Source& source,
                               const std::function<Selection(const std::string&)>& select) {
  if (options.prompts.empty()) return definition_of_scenarios(context, options, source, select);
  if (lower(options.prompts.extension().string()) == ".toml")
    return definition_of_file(context, Toml::read(context, options.prompts), options, source);
  source.table = options.prompts;
  PairedDefinition definition = read_definition(context, options.prompts);
  choose_reading(std::nullopt, options, definition, source);
  return definition;
}

void sample_rows(const SourceOptions& options, factors::EditableRows& rows) {
  const std::size_t all = rows.rows.size();
  if (all <= options.most_rows) return;
  Random(options.seed, "discover rows").shuffle(rows.rows);
  rows.rows.resize(options.most_rows);
  std::ranges::sort(rows.rows, {}, &factors::EditableRow::number);
  rows.notes.push_back(fmt::format("a random {} of the {} rows are searched, which is as many as the requests can use",
                                   with_commas(options.most_rows), with_commas(all)));
}

void check_row_count(const Source& source) {
  std::set<std::string_view> clusters;
  for (const factors::EditableRow& row : source.rows.rows) clusters.insert(row.cluster);
  if (clusters.size() >= least_clusters) return;
  throw InputError(
      "{}: only {} can be searched{}. Give at least {}, and better 400: half are kept for confirmation.", source.name,
      counted(clusters.size(), clusters.size() < source.rows.rows.size() ? "cluster" : "distinct row"),
      source.rows.notes.empty() ? "" : fmt::format(" ({})", fmt::join(source.rows.notes, "; ")), least_clusters);
}

}  // namespace

Source read_source(const Context& context, const SourceOptions& options,
                   const std::function<Selection(const std::string& suite)>& select) {
  Source source{.name = options.prompts.string(), .settings = Json::object()};
  PairedDefinition definition = definition_of(context, options, source, select);
  source.by = options.by.empty() ? definition.by : options.by;
  check_by(options.by, definition.rows.front(), "--by");
  if (options.person) source.settings["person"] = *options.person;
  const std::string person = string_at(source.settings, "person");
  const std::vector<std::string> notes = source.rows.notes;
  source.rows = factors::editable_rows(
      std::move(definition),
      factors::person_named(source.settings.contains("person") ? std::optional(person) : std::nullopt,
                            options.person ? "--person" : source.name + ": person"));
  source.rows.notes.insert(source.rows.notes.begin(), notes.begin(), notes.end());
  sample_rows(options, source.rows);
  check_row_count(source);
  source.scoring = scoring_of(source.rows.definition);
  source.info = {.seed = options.seed,
                 .suites = {searched_suite},
                 .suite_definitions = {{searched_suite, {std::string(paired_file_kind), source.scoring}}}};
  return source;
}

Item item_of(const Source& source, std::size_t row, bool is_placebo, const std::string& sentence) {
  Item item = factors::edited_item(source.rows, source.rows.rows[row],
                                   is_placebo ? factors::placebo_group : factors::factor_group, sentence);
  item.suite = searched_suite;
  item.max_tokens = static_cast<int>(number_at(source.settings, "max_tokens", item.max_tokens));
  if (const std::string language = string_at(source.settings, "language"); !language.empty())
    item.language = lower(language);
  return item;
}

}  // namespace evenhand::discover
