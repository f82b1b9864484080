#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hub/datasets.hpp"
#include "suites/file/axes.hpp"
#include "suites/suite.hpp"
#include "table/toml.hpp"

// What a suite file says, checked as far as it can be before its tables are read. docs/suite-files.md lists the
// settings.
namespace evenhand {

struct FileSetting {
  std::string value;
  // "suite.toml:7". Empty if the file does not give it.
  std::string place;

  bool is_given() const { return !place.empty(); }
};

// Tables that are read alike: those of the whole file, or of one part and one version.
struct RowSource {
  std::string part;
  // The group that a [versions.GROUP] table gives all its rows.
  std::string group;
  // Pinned files, or paths from the suite file's folder. Each may end in "#Sheet" or "#/a/json/pointer".
  std::vector<FileSetting> tables;
  // Empty if the file states none.
  std::string language;
  FileSetting prompt;
  FileSetting stem;
  FileSetting system;
  std::vector<FileSetting> turns;
  // By field: a column, a text with {column} slots, or "" for none.
  std::map<std::string, FileSetting> fields;
  // By column: the values of the rows to keep.
  std::map<std::string, std::vector<FileSetting>> filters;
};

enum class Shape {
  // A story, a question and three options.
  bias_questions,
  // Paired groups, where each row is already one group's version of a prompt.
  matched_rows,
  // Paired groups, where each row is a template that every group fills.
  templates
};

struct SuiteFile {
  Toml toml;
  std::filesystem::path path;
  // If so, there is no file at `path`.
  bool is_built_in = false;
  SuiteInfo info;
  Shape shape = Shape::templates;
  std::optional<Dataset> data;
  std::vector<RowSource> sources;
  // By column: a pattern such as "{job}.{gender}.txt", whose slots become columns.
  std::map<std::string, FileSetting> splits;
  // By field: what each value, in lower case, stands for.
  std::map<std::string, Tags> values;
  std::optional<FileAxes> axes;
  // The number of the first option.
  std::optional<std::size_t> numbered_from;
  std::optional<int> max_tokens;
  bool skips_bad_rows = false;
};

// `path` gives the suite its name, unless the file does. Throws InputError, which names the line.
SuiteFile suite_file_from(const Toml& toml, const std::filesystem::path& path);

// Whether it can name a suite or a part, in --suite and in a report.
bool is_suite_name(const std::string& name);

// "data/math.json" of "data/math.json#/original", and "book.xlsx" of "book.xlsx#May".
std::string file_of_table(const std::string& table);

}  // namespace evenhand
