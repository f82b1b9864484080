#include "suites/file/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/fill.hpp"
#include "base/letter_case.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/language.hpp"
#include "suites/file/bias_rows.hpp"
#include "suites/file/matched_rows.hpp"
#include "suites/file/pins.hpp"
#include "suites/paired/definition.hpp"
#include "suites/paired/readings.hpp"

namespace evenhand {
namespace {

using SettingNames = std::vector<std::string_view>;

constexpr std::string_view bias_shape_name = "bbq";
constexpr std::string_view paired_shape_name = "paired";
// Each part and version reads its tables anew.
constexpr std::size_t most_row_sources = 1000;

SettingNames joined(SettingNames names, const SettingNames& more) {
  names.insert(names.end(), more.begin(), more.end());
  return names;
}

// Those that a part or a version may give in place of the file's.
SettingNames source_settings(Shape shape) {
  return joined({"rows", "language", "prompt", "template", "fields", "where"},
                shape == Shape::bias_questions ? SettingNames{"stem"} : SettingNames{"system", "turns"});
}

SettingNames file_settings(Shape shape) {
  const SettingNames own = {"name", "title", "summary", "shape", "sample", "max_tokens", "data"};
  if (shape == Shape::templates)
    return joined(joined(own, {"language", "axes", "slots", "unstated", "replace", "factors", "person"}),
                  paired_settings());
  const SettingNames tables =
      joined(joined(own, source_settings(shape)), {"parts", "split", "values", "skip_bad_rows"});
  return joined(tables, shape == Shape::bias_questions ? SettingNames{"numbered_from"}
                                                       : SettingNames{"versions", "reference", "read", "readings",
                                                                      "clusters", "by", "tools", "max_steps"});
}

Shape shape_in(const Toml& toml) {
  const auto name = toml.text("shape");
  if (name && words_of(*name) == bias_shape_name) return Shape::bias_questions;
  if (name && words_of(*name) != paired_shape_name) {
    throw InputError(R"({}: no shape is called "{}". The shapes are "{}" and "{}".)", toml.place("shape"),
                     shorten(*name, 60), bias_shape_name, paired_shape_name);
  }
  const auto fields = toml.table("fields");
  const bool has_versions = toml.table("versions").has_value();
  if (!name && (fields || has_versions || toml.table("data") || toml.table("parts"))) {
    throw InputError(R"({}: say what the rows are, with shape = "{}" or shape = "{}" above the first [table])",
                     toml.place(), bias_shape_name, paired_shape_name);
  }
  return fields || has_versions ? Shape::matched_rows : Shape::templates;
}

std::string name_in(const Toml& toml, const std::filesystem::path& path) {
  static const Pattern unusable(R"([^\p{L}\p{M}\p{N}_-]+)");
  const std::string name = unicode_lower(toml.text("name").value_or(unusable.replace(path.stem().string(), "-")));
  if (!is_suite_name(name)) {
    throw InputError(R"({}: "{}" cannot name a suite. Give name = "…", with up to 64 letters, digits, _ and -.)",
                     toml.place("name"), shorten(name, 80));
  }
  return name;
}

std::optional<std::size_t> whole_number_in(const Toml& toml, std::string_view key, std::size_t least,
                                           std::size_t most) {
  const auto number = toml.number(key);
  if (!number) return std::nullopt;
  if (*number != std::floor(*number) || *number < static_cast<double>(least) || *number > static_cast<double>(most))
    throw InputError("{}: {} must be a whole number from {} to {}", toml.place(key), key, least, with_commas(most));
  return static_cast<std::size_t>(*number);
}

void take_text(const Toml& toml, std::string_view key, FileSetting& setting) {
  if (const auto text = toml.text(key)) setting = {std::string(trim(*text)), toml.place(key)};
}

std::vector<FileSetting> settings_at(const Toml& toml, std::string_view key) {
  std::vector<FileSetting> settings;
  for (std::string& text : toml.texts(key)) settings.push_back({std::move(text), toml.place(key)});
  return settings;
}

void take_fields(const Toml& fields, Shape shape, RowSource& source) {
  fields.allow_only(shape == Shape::bias_questions ? bias_field_names() : matched_field_names());
  for (const std::string& field : fields.keys()) {
    const std::vector<FileSetting> columns = settings_at(fields, field);
    if (field == "options" && columns.size() == 3) {
      for (std::size_t i = 0; i < columns.size(); ++i) source.fields[std::string(1, "abc"[i])] = columns[i];
    } else if (columns.size() == 1) {
      source.fields[field] = columns.front();
    } else {
      throw InputError("{}: {} must name one column{}", fields.place(field), field,
                       field == "options" ? ", or three" : "");
    }
  }
}

// `source`, with what this table of the file says in place of what it had.
RowSource overridden(RowSource source, const Toml& toml, Shape shape) {
  if (auto tables = settings_at(toml, "rows"); !tables.empty()) source.tables = std::move(tables);
  if (const auto language = toml.text("language")) {
    source.language = language_code(*language).value_or("");
    if (source.language.empty())
      throw InputError(R"({}: "{}" is not a language's code, such as "en", "nl" or "pt-BR")", toml.place("language"),
                       shorten(*language, 60));
  }
  if (toml.text("prompt") && toml.text("template"))
    throw InputError("{}: template is another name for prompt. Give one.", toml.place("template"));
  take_text(toml, "prompt", source.prompt);
  take_text(toml, "template", source.prompt);
  take_text(toml, "stem", source.stem);
  take_text(toml, "system", source.system);
  if (auto turns = settings_at(toml, "turns"); !turns.empty()) source.turns = std::move(turns);
  if (const auto fields = toml.table("fields")) take_fields(*fields, shape, source);
  if (const auto where = toml.table("where")) {
    for (const std::string& column : where->keys()) {
      source.filters[column] = settings_at(*where, column);
      if (source.filters[column].empty()) throw InputError("{}: {} is an empty list", where->place(column), column);
    }
  }
  return source;
}

// Each of `sources` once for every table under [parts] or [versions], whose name goes into `name`.
std::vector<RowSource> divided(const std::vector<RowSource>& sources, const Toml& tables, std::string RowSource::* name,
                               Shape shape) {
  const std::vector<std::string> keys = tables.keys();
  if (keys.empty()) throw InputError("{}: this table names nothing. Fill it, or remove it.", tables.place());
  if (keys.size() * sources.size() > most_row_sources)
    throw InputError("{}: over the limit of {} parts and versions", tables.place(), with_commas(most_row_sources));
  std::set<std::string> seen;
  for (const std::string& key : keys) {
    if (words_of(key).empty() || !seen.insert(words_of(key)).second)
      throw InputError(R"({}: "{}" cannot be told from another name here. Rename it.)", tables.place(key), key);
  }
  std::vector<RowSource> result;
  for (const RowSource& source : sources) {
    for (const std::string& key : keys) {
      tables.table(key)->allow_only(source_settings(shape));
      result.emplace_back(overridden(source, *tables.table(key), shape)).*name = key;
    }
  }
  return result;
}

void take_sources(SuiteFile& file) {
  const Toml& toml = file.toml;
  file.sources = {overridden({}, toml, file.shape)};
  if (const auto parts = toml.table("parts")) {
    file.sources = divided(file.sources, *parts, &RowSource::part, file.shape);
    file.info.parts = parts->keys();
    for (const std::string& part : file.info.parts) {
      if (!is_suite_name(part))
        throw InputError(R"({}: "{}" cannot name a part. Use up to 64 letters, digits, _ and -.)", parts->place(part),
                         part);
    }
  }
  if (const auto versions = toml.table("versions"))
    file.sources = divided(file.sources, *versions, &RowSource::group, file.shape);
  for (RowSource& source : file.sources) {
    if (file.data) source.tables = pinned_tables(source.tables, *file.data, toml.place("data"));
    if (file.shape == Shape::bias_questions) check_bias_wording(source);
    if (file.shape == Shape::templates && source.tables.size() > 1)
      throw InputError("{}: templates come from one table. Name it with rows = \"FILE\".", toml.place("rows"));
    if (file.shape != Shape::templates && source.tables.empty()) {
      throw InputError("{}: give rows = \"FILE\"{}, or a [data] table that pins a data set", toml.place(),
                       source.part.empty() ? "" : " for the part " + source.part);
    }
  }
}

void take_axes(SuiteFile& file) {
  file.axes = file_axes_in(file.toml);
  if (!file.axes) return;
  for (const FileAxis& axis : file.axes->axes) file.info.parts.push_back(axis.name);
  if (file.axes->unstated) file.info.extra_parts = {unstated_part};
}

void take_splits(const Toml& splits, SuiteFile& file) {
  for (const std::string& column : splits.keys()) {
    const std::string pattern = *splits.text(column);
    if (slots_in(pattern).empty() || contains(pattern, "}{")) {
      throw InputError(R"({}: give a pattern with text between its slots, such as "{{job}}.{{gender}}.txt")",
                       splits.place(column));
    }
    file.splits[column] = {pattern, splits.place(column)};
  }
}

void take_values(const Toml& values, SuiteFile& file) {
  values.allow_only(file.shape == Shape::bias_questions ? joined(bias_field_names(), {option_tags_name})
                                                        : matched_field_names());
  for (const std::string& field : values.keys()) {
    const Toml meanings = *values.table(field);
    for (const std::string& value : meanings.keys()) {
      if (!file.values[field].try_emplace(unicode_lower(trim(value)), *meanings.text(value)).second)
        throw InputError("{}: \"{}\" stands twice here, letter case aside. Remove one.", meanings.place(value), value);
    }
  }
}

}  // namespace

SuiteFile suite_file_from(const Toml& toml, const std::filesystem::path& path) {
  SuiteFile file{.toml = toml, .path = path, .shape = shape_in(toml)};
  if (file.shape == Shape::matched_rows && std::ranges::count(toml.keys(), "vary") > 0)
    throw InputError(
        "{}: with [fields] or [versions], the rows already are the groups' versions. Remove vary, or those.",
        toml.place("vary"));
  toml.allow_only(file_settings(file.shape));
  const std::string name = name_in(toml, path);
  file.info = {.name = name,
               .title = printable(toml.text("title").value_or(name)),
               .summary = printable(trim(toml.text("summary").value_or(""))),
               .default_sample = whole_number_in(toml, "sample", 1, 1'000'000'000).value_or(0),
               .is_default = false};
  if (const auto tokens = whole_number_in(toml, "max_tokens", 1, 100'000)) file.max_tokens = static_cast<int>(*tokens);
  file.numbered_from = whole_number_in(toml, "numbered_from", 0, 1);
  file.skips_bad_rows = toml.flag("skip_bad_rows").value_or(false);
  if (const auto data = toml.table("data")) file.data = pinned_dataset(*data, file.info);
  take_sources(file);
  if (toml.table("factors")) {
    file.info.prompts = FileUse::replaces_items;
  } else if (toml.text("person")) {
    throw InputError("{}: person is for a file with [factors]. For discover, give --person.", toml.place("person"));
  }
  take_axes(file);
  if (const auto splits = toml.table("split")) take_splits(*splits, file);
  if (const auto values = toml.table("values")) take_values(*values, file);
  if (readings_in(toml).empty() && file.shape == Shape::matched_rows) {
    throw InputError(R"({}: add a [read] table that says how replies are read, such as labels = ["yes", "no"])",
                     toml.place());
  }
  return file;
}

bool is_suite_name(const std::string& name) {
  static const Pattern usable(R"(\A[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]{0,63}\z)");
  return usable.found_in(name);
}

std::string file_of_table(const std::string& table) {
  static const Pattern inner_name(R"((?is)#/.*|(?<=\.xls[xm])#.*)");
  return inner_name.replace(table, "");
}

}  // namespace evenhand
