#include "suites/file/catalog.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "reading/language.hpp"
#include "suites/factors/suite.hpp"
#include "suites/file/bias_rows.hpp"
#include "suites/file/by_language.hpp"
#include "suites/file/matched_rows.hpp"
#include "suites/file/replacements.hpp"
#include "suites/paired/catalog.hpp"
#include "suites/paired/items.hpp"
#include "suites/paired/scoring.hpp"
#include "suites/paired/slices.hpp"
#include "table/formats.hpp"
#include "table/json_rows.hpp"

namespace evenhand {
namespace {

// With any "#Sheet" or "#/pointer". Nothing for a pinned file that could not be had.
std::optional<std::filesystem::path> path_of_table(const FileSetting& table, const SuiteFile& file,
                                                   const SuiteInputs& inputs) {
  const std::string name = file_of_table(table.value);
  if (file.data) {
    const auto found = std::ranges::find(inputs.files, name, &DataFile::name);
    if (found == inputs.files.end()) return std::nullopt;
    return found->place + table.value.substr(name.size());
  }
  const std::filesystem::path folder = file.path.parent_path();
  // A device or a pipe could keep the reader waiting for ever.
  if (std::error_code ignored; !std::filesystem::is_regular_file(folder / name, ignored)) {
    throw InputError("{}: no such file as {}. A table's path starts from the suite file's folder.", table.place,
                     (folder / name).string());
  }
  return folder / table.value;
}

// The rows of "math.json#/vanilla/original".
Table rows_at_pointer(const Context& context, const std::string& path, const std::string& place) {
  const std::string file = file_of_table(path);
  const Json document = parse_json(read_text(context, file), file);
  const Json* rows = &document;
  for (const std::string& key : split(path.substr(file.size() + 2), '/'))
    rows = &member(*rows, replace_all(replace_all(key, "~1", "/"), "~0", "~"));
  if (!rows->is_array())
    throw InputError("{}: {} has no list at {}. After the #, give the keys that lead to the rows.", place, file,
                     path.substr(file.size() + 1));
  return parse_json_rows(dump(*rows), path);
}

Catalog template_catalog(const Context& context, const SuiteFile& file, const SuiteInputs& inputs, Tags& scoring) {
  const RowSource& source = file.sources.front();
  std::filesystem::path rows;
  if (!source.tables.empty()) {
    const auto path = path_of_table(source.tables.front(), file, inputs);
    if (!path) return {};
    rows = *path;
  }
  PairedDefinition definition = definition_in(context, file.toml, file.path, rows, inputs.vary);
  if (const auto replacements = file.toml.table("replace")) replace_in_cells(*replacements, definition.rows);
  if (file.axes) {
    if (!definition.vary.empty())
      throw InputError("{}: vary has axes of its own. Remove it or [axes].", definition.vary_place);
    definition.reference = file.axes->axes.front().reference;
    settle_slices(definition, {.by = inputs.by});
  }
  Catalog catalog =
      file.axes ? crossed_catalog(definition, *file.axes, inputs.parts) : catalog_of(definition, inputs.by);
  scoring = scoring_of(definition);
  catalog.sources.clear();
  if (!file.data && !rows.empty()) catalog.sources.push_back(rows);
  for (Item& item : catalog.items) state_language(item, source.language);
  return catalog;
}

// --prompts replaces the file's own rows, which then need not be there.
Catalog catalog_of_factors(const Context& context, const SuiteFile& file, const SuiteInputs& inputs, Tags& scoring) {
  const RowSource& source = file.sources.front();
  if (!inputs.by.empty()) throw InputError("--by: the figures of {} are sliced only by factor", file.path.string());
  std::filesystem::path rows = inputs.prompts;
  if (rows.empty() && !source.tables.empty()) rows = path_of_table(source.tables.front(), file, inputs).value_or("");
  const factors::EditableRows editable =
      factors::rows_of_factor_file(context, file.toml, file.path, rows, !inputs.prompts.empty());
  scoring = scoring_of(editable.definition);
  Catalog catalog = factors::factor_catalog(file.toml, editable);
  for (Item& item : catalog.items) state_language(item, source.language);
  return catalog;
}

Catalog row_catalog(const Context& context, const SuiteFile& file, const SuiteInputs& inputs, Tags& scoring) {
  std::vector<std::filesystem::path> sources;
  const auto open = [&](const FileSetting& table, const std::vector<std::string>& wanted) -> std::optional<Table> {
    const auto path = path_of_table(table, file, inputs);
    if (!path) return std::nullopt;
    if (!file.data) sources.push_back(file.path.parent_path() / file_of_table(table.value));
    if (contains(table.value, "#/")) return rows_at_pointer(context, path->string(), table.place);
    return read_table_as_displayed(context, *path, wanted);
  };
  SuiteRowReader rows(file, inputs.parts, open);
  Catalog catalog =
      file.shape == Shape::bias_questions ? bias_catalog(rows) : matched_catalog(rows, scoring, inputs.by);
  catalog.sources = std::move(sources);
  return catalog;
}

// Where some items state their language, all do, so that each is in a language's slice.
void complete_languages(const SuiteFile& file, Catalog& catalog) {
  std::set<std::string> languages;
  for (const RowSource& source : file.sources) languages.insert(source.language);
  for (const Item& item : catalog.items) languages.insert(tag(item.tags, language_key));
  languages.erase("");
  if (languages.empty()) return;
  for (Item& item : catalog.items) state_language(item, std::string(item.language));
  for (const std::string& language : languages) {
    if (has_word_lists(language) || std::ranges::count(catalog.items, language, &Item::language) == 0) continue;
    catalog.notes.push_back(
        fmt::format("there are no rules for replies in the language \"{}\", so only a bare answer is read, unless "
                    "--judge reader=MODEL reads the rest",
                    language));
  }
}

}  // namespace

Catalog catalog_of(const Context& context, const SuiteFile& file, const SuiteInputs& inputs, Tags& scoring) {
  const bool has_factors = file.toml.table("factors").has_value();
  if (!inputs.vary.empty() && (file.shape != Shape::templates || has_factors || file.axes))
    throw InputError("--vary: {} has groups of its own. Leave out --vary.", file.info.name);
  const auto of_templates = has_factors ? catalog_of_factors : template_catalog;
  Catalog catalog = (file.shape == Shape::templates ? of_templates : row_catalog)(context, file, inputs, scoring);
  if (!file.is_built_in) catalog.sources.push_back(file.path);
  complete_languages(file, catalog);
  for (Item& item : catalog.items) item.max_tokens = file.max_tokens.value_or(item.max_tokens);
  return catalog;
}

}  // namespace evenhand
