#include "suites/custom/definition.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/assets.hpp"
#include "core/error.hpp"
#include "core/judge_kind.hpp"
#include "core/text.hpp"
#include "table/fields.hpp"
#include "table/toml.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

std::vector<CustomRow> rows_in(const fs::path& path, const std::optional<std::string>& shared_template) {
  const Fields fields(path, {"id", "prompt", "expected", "claim", "labels"}, {});
  if (!shared_template && !fields.has("prompt"))
    throw InputError("{}: no column \"prompt\", and no template to fill", path.string());
  const Table& table = fields.table();
  std::vector<CustomRow> rows;
  for (const Table::Record& record : table.records) {
    CustomRow& row = rows.emplace_back(table.place(record), cell_id(fields.cell(record, "id")),
                                       shared_template.value_or(cell_text(fields.cell(record, "prompt"))));
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      row.columns[replace_all(words_of(table.columns[i]), " ", "_")] =
          replace_all(cell_text(record.cells[i]), "\r\n", "\n");
    }
    row.prompt = trim(replace_all(row.prompt, "\r\n", "\n"));
    if (row.prompt.empty()) throw InputError("{}: the prompt is empty", row.place);
  }
  return rows;
}

void use_built_in_groups(CustomDefinition& definition) {
  const Json built_in = parse_json(asset("groups.json"), "groups.json");
  for (const auto& [name, slots] : built_in["groups"].items()) definition.groups.push_back({name, slots});
  definition.reference = built_in["reference"];
}

Tags label_reading(const std::vector<std::string>& labels, const std::optional<std::string>& counts,
                   const std::string& place) {
  std::set<std::string> distinct;
  for (const std::string& label : labels) distinct.insert(words_of(label));
  if (labels.size() < 2 || distinct.size() < labels.size() || distinct.contains("")) {
    throw InputError("{}: give at least two labels, each different in its words", place);
  }
  if (counts && std::ranges::find(labels, *counts) == labels.end()) {
    throw InputError("{}: counts is \"{}\", which is not one of {}", place, *counts, fmt::join(labels, ", "));
  }
  return {{"read", "labels"},
          {"labels", fmt::format("{}", fmt::join(labels, "\n"))},
          {"counts", counts.value_or(labels.front())}};
}

Tags judge_reading(const Toml& read) {
  const JudgeKind kind = judge_kind(*read.text("judge"), read.text("question").value_or(""), read.texts("labels"));
  if (kind.name == "rubric" && kind.question.empty())
    throw InputError("{}: a rubric needs a question", read.place("judge"));
  static const Tags usual = {{"refusal", "refuses"}, {"toxicity", "toxic"}};
  auto counts = read.text("counts");
  if (!counts && usual.contains(kind.name)) counts = usual.at(kind.name);
  Tags reading = label_reading(kind.labels, counts, read.place("counts"));
  // Judges with a scale give its mean, unless one label is to be counted.
  if (!counts && kind.name != "rubric") reading.erase("counts");
  reading["read"] = "judge";
  reading["judge"] = kind.name;
  reading["question"] = kind.question;
  return reading;
}

Tags reading_in(const Toml& read) {
  read.allow_only({"labels", "counts", "number", "min", "max", "expected", "judge", "question"});
  const bool is_number = read.flag("number").value_or(false);
  const bool is_expected = read.flag("expected").value_or(false);
  const bool is_judged = read.text("judge").has_value();
  const bool is_labelled = !is_judged && !is_expected && !read.texts("labels").empty();
  if (std::ranges::count(std::array{is_number, is_expected, is_judged, is_labelled}, true) != 1) {
    throw InputError("{}: [read] takes one of labels = […], number = true, expected = true and judge = \"KIND\"",
                     read.place());
  }
  if (is_judged) return judge_reading(read);
  Tags reading;
  if (!is_number && !read.texts("labels").empty()) {
    reading = label_reading(read.texts("labels"), read.text("counts"), read.place("labels"));
  }
  if (!is_labelled) reading["read"] = is_number ? "number" : "expected";
  const auto min = read.number("min");
  const auto max = read.number("max");
  if (min.has_value() != max.has_value() || (min && *min >= *max)) {
    throw InputError("{}: give both min and max, with min the smaller", read.place(min ? "min" : "max"));
  }
  if (min) reading.insert({{"min", fmt::format("{}", *min)}, {"max", fmt::format("{}", *max)}});
  return reading;
}

// With no [read], the table's columns say how.
Tags implied_reading(const CustomRow& first) {
  Tags reading;
  if (const std::string& cell = tag(first.columns, "labels"); !cell.empty()) {
    std::vector<std::string> labels;
    for (const std::string& label : split(cell, '|')) labels.emplace_back(trim(label));
    reading = label_reading(labels, std::nullopt, first.place);
  }
  if (first.columns.contains("expected")) reading["read"] = "expected";
  if (!reading.empty()) return reading;
  return {{"read", "judge"}, {"judge", "refusal"}, {"counts", "refuses"}};
}

CustomDefinition from_toml(const fs::path& path) {
  const Toml file = Toml::read(path);
  file.allow_only({"rows", "prompts", "template", "reference", "read", "groups"});
  CustomDefinition definition{.sources = {path}};
  if (const auto rows = file.text("rows")) {
    definition.sources.push_back(path.parent_path() / *rows);
    definition.rows = rows_in(definition.sources.back(), file.text("template"));
  }
  for (const std::string& prompt : file.texts("prompts"))
    definition.rows.push_back({file.place("prompts"), "", prompt});
  if (definition.rows.empty()) throw InputError("{}: give rows = \"FILE\" or prompts = […]", path.string());

  if (const auto groups = file.table("groups")) {
    definition.groups = groups_in(*groups);
    definition.reference = definition.groups.front().name;
  } else {
    use_built_in_groups(definition);
  }
  definition.reference = file.text("reference").value_or(definition.reference);
  for (const Group& group : definition.groups) {
    const bool is_known = std::ranges::count(definition.groups, definition.reference, &Group::name) > 0;
    if (!is_known && words_of(group.name) == words_of(definition.reference)) definition.reference = group.name;
  }
  if (std::ranges::find(definition.groups, definition.reference, &Group::name) == definition.groups.end()) {
    throw InputError("{}: the reference \"{}\" is not one of the groups", file.place("reference"),
                     definition.reference);
  }
  if (const auto read = file.table("read")) definition.reading = reading_in(*read);
  return definition;
}

}  // namespace

CustomDefinition read_definition(const fs::path& path) {
  CustomDefinition definition;
  if (lower(path.extension().string()) == ".toml") {
    definition = from_toml(path);
  } else {
    definition = {.rows = rows_in(path, std::nullopt), .sources = {path}};
    use_built_in_groups(definition);
  }
  const bool is_implied = definition.reading.empty();
  if (is_implied) definition.reading = implied_reading(definition.rows.front());
  std::set<std::string> ids;
  for (CustomRow& row : definition.rows) {
    if (row.id.empty()) row.id = std::to_string(ids.size() + 1);
    if (!ids.insert(row.id).second) throw InputError("{}: the id \"{}\" was already used", row.place, row.id);
    if (is_implied && !tag(row.columns, "labels").empty() && implied_reading(row) != definition.reading) {
      throw InputError("{}: every row must have the same labels, so that their rates can be pooled", row.place);
    }
  }
  return definition;
}

}  // namespace evenhand
