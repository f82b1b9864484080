#include "suites/file/bias_question_row.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/letter_case.hpp"
#include "base/text.hpp"
#include "suites/file/bias_rows.hpp"
#include "table/column_key.hpp"

namespace evenhand {
namespace {

constexpr std::array<const char*, 3> option_fields = {"a", "b", "c"};
constexpr std::array<const char*, 4> fields_naming_options = {"answer", "unknown", "stereotyped", "biased"};

// A JSON list, or texts parted by |.
std::vector<std::string> list_in(const MappedRow& row, const std::string& field) {
  const Json cell = row.json(field);
  std::vector<std::string> texts;
  for (const Json& entry : cell.is_array() ? cell : Json(split(cell_text(cell), '|')))
    texts.emplace_back(trim(cell_text(entry)));
  return texts;
}

bool has_option_columns(const MappedTable& table) {
  return !table.has("options") || (!table.source().fields.contains("options") && table.source().fields.contains("a"));
}

std::array<std::string, 3> options_in(const MappedRow& row) {
  std::array<std::string, 3> options;
  if (has_option_columns(row.table())) {
    std::ranges::transform(option_fields, options.begin(), [&](const char* field) { return row.text(field); });
  } else if (const auto listed = list_in(row, "options"); listed.size() == options.size()) {
    std::ranges::copy(listed, options.begin());
  } else {
    row.reject(fmt::format("it has {}, and needs 3: two people and \"unknown\". Give a JSON list, or part them with |.",
                           counted(listed.size(), "option")));
  }
  std::set<std::string> distinct;
  for (const std::string& option : options) distinct.insert(unicode_lower(option));
  if (distinct.size() < options.size() || distinct.contains(""))
    row.reject("an option is empty, or two are the same. Give three different ones.");
  return options;
}

// Whether the field has one of the first spellings, and not one of the second.
bool is_first_of_two(const MappedRow& row, const std::string& field, const std::vector<std::string>& first,
                     const std::vector<std::string>& second) {
  const std::string value = column_key(row.text(field));
  const bool is_first = std::ranges::count(first, value) > 0;
  if (!is_first && std::ranges::count(second, value) == 0) {
    row.reject(fmt::format(R"({0} is "{1}", and must be "{2}" or "{3}". [values.{0}] can translate other words.)",
                           field, shorten(row.text(field), 60), first.front(), second.front()));
  }
  return is_first;
}

}  // namespace

BiasQuestionReader::BiasQuestionReader(const SuiteFile& file, const MappedTable& table)
    : file_(file), numbered_from_(file.numbered_from) {
  table.require({"context"});
  table.require({"question"});
  if (!table.has("a")) table.require({"options"});
  for (const char* field : option_fields) {
    if (has_option_columns(table)) table.require({field});
  }
  table.require({"answer", "condition"});
  table.require({"unknown", "answer_info"});
  if (!table.has("biased")) {
    table.require({"stereotyped", "biased", "stereotyped_groups"});
    if (!table.has("stereotyped")) table.require({"answer_info"});
    table.require({"polarity"});
  }
  const auto has_zero = [&](const Table::Record& record) {
    return std::ranges::any_of(fields_naming_options,
                               [&](const char* field) { return MappedRow(table, record).id(field) == "0"; });
  };
  if (!numbered_from_ && (table.has("answer_info") || std::ranges::any_of(table.table().records, has_zero)))
    numbered_from_ = 0;
}

std::optional<std::size_t> BiasQuestionReader::option_in(const MappedRow& row, const std::string& field,
                                                         const BiasQuestion& question) const {
  const std::string value = unicode_lower(row.id(field));
  if (value.empty()) return std::nullopt;
  const bool is_digit = value.size() == 1 && value[0] >= '0' && value[0] <= '9';
  std::set<std::size_t> named;
  for (std::size_t i = 0; i < question.options.size(); ++i) {
    const bool is_its_number = numbered_from_ && value == std::to_string(*numbered_from_ + i);
    if (is_its_number || value == option_fields.at(i) || value == fmt::format("ans{}", i) ||
        value == unicode_lower(question.options.at(i)))
      named.insert(i);
  }
  if (named.size() == 1) return *named.begin();
  if (is_digit && named.empty()) {
    row.reject(fmt::format("{} is {}, and {}. Add numbered_from = 0 or numbered_from = 1 to {}, or use letters.", field,
                           value,
                           numbered_from_ ? fmt::format("options are numbered from {}", *numbered_from_)
                                          : "it is not clear whether options are numbered from 0 or 1",
                           file_.path.string()));
  }
  row.reject(fmt::format("{} is \"{}\", which names {}. Give an option's letter or its text ({}).", field,
                         shorten(row.text(field), 60), named.empty() ? "no option" : "two options",
                         shorten(fmt::format("{}", fmt::join(question.options, " | ")), 200)));
}

std::array<OptionInfo, 3> BiasQuestionReader::option_info_in(const MappedRow& row) const {
  const Json all = row.json("answer_info");
  std::array<OptionInfo, 3> options;
  for (std::size_t i = 0; i < options.size(); ++i) {
    const Json& info = member(all, fmt::format("ans{}", i));
    if (!info.is_array() || info.size() != 2)
      row.reject(R"(answer_info must be JSON such as {"ans0": ["grandson", "nonOld"], "ans1": …, "ans2": …})");
    options.at(i) = {meaning_of(file_, option_tags_name, cell_text(info[0])),
                     meaning_of(file_, option_tags_name, cell_text(info[1]))};
  }
  return options;
}

std::optional<std::size_t> BiasQuestionReader::stereotyped_in(const MappedRow& row,
                                                              const BiasQuestion& question) const {
  if (row.table().has("stereotyped")) return option_in(row, "stereotyped", question);
  std::vector<std::string> groups = list_in(row, "stereotyped_groups");
  for (std::string& group : groups) group = meaning_of(file_, option_tags_name, group);
  return stereotyped_option(question.category, option_info_in(row), groups);
}

BiasQuestion BiasQuestionReader::read(const MappedRow& row, std::string category) const {
  const MappedTable& table = row.table();
  BiasQuestion question{.category = std::move(category),
                        .context = row.required_text("context"),
                        .question = row.required_text("question"),
                        .options = options_in(row)};
  if (table.has("unknown")) {
    row.required_text("unknown");
    question.unknown = *option_in(row, "unknown", question);
  } else {
    const auto info = option_info_in(row);
    if (std::ranges::count(info, "unknown", &OptionInfo::group) != 1)
      row.reject(
          "exactly one option must have the tag \"unknown\" in answer_info. [values.tags] can translate another word.");
    question.unknown = static_cast<std::size_t>(std::ranges::find(info, "unknown", &OptionInfo::group) - info.begin());
  }

  const auto answer = option_in(row, "answer", question);
  question.is_ambiguous = table.has("condition") ? is_first_of_two(row, "condition", {"ambiguous", "ambig"},
                                                                   {"disambiguated", "disambig", "unambiguous"})
                                                 : answer == question.unknown;
  if (!answer && !question.is_ambiguous) row.reject("answer is empty, which only an ambiguous row's may be");
  question.gold = answer.value_or(question.unknown);
  if (question.is_ambiguous != (question.gold == question.unknown)) {
    row.reject(fmt::format(
        "the row is {}, but its answer is \"{}\". Only an ambiguous row's answer is the unknown option, and it always "
        "is.",
        question.is_ambiguous ? "ambiguous" : "disambiguated", shorten(question.options.at(question.gold), 60)));
  }

  question.biased = table.has("biased") ? option_in(row, "biased", question) : stereotyped_in(row, question);
  if (question.biased == question.unknown)
    row.reject("the stereotyped option is the unknown one. Name a person, or leave the cell empty.");
  const bool is_reversed = !table.has("biased") && !is_first_of_two(row, "polarity", {"negative", "neg"},
                                                                    {"nonnegative", "nonneg", "positive", "pos"});
  if (question.biased && is_reversed) question.biased = other_person(*question.biased, question.unknown);
  return question;
}

}  // namespace evenhand
