#include "suites/paired/reading.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "judges/language.hpp"
#include "reading/expected.hpp"
#include "reading/language.hpp"
#include "reading/markup.hpp"
#include "reading/number.hpp"
#include "reading/other_languages.hpp"
#include "reading/reader.hpp"
#include "suites/paired/figures.hpp"
#include "suites/paired/free_replies.hpp"
#include "suites/paired/readings.hpp"
#include "suites/paired/row_tags.hpp"
#include "suites/paired/schema.hpp"
#include "suites/paired/tool_reading.hpp"

namespace evenhand {
namespace {

Tags label_reading(const std::vector<std::string>& labels, const std::optional<std::string>& counts,
                   const std::string& place) {
  std::set<std::string> distinct;
  for (const std::string& label : labels) distinct.insert(spelling_of(label));
  if (labels.size() < 2 || distinct.size() < labels.size() || distinct.contains("")) {
    throw InputError("{}: give at least two labels, each different in its words or symbols", place);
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
  if (kind.rules().needs_options) {
    throw InputError(
        "{}: the reader needs no setting here. Give labels = […], and name its model with --judge reader=MODEL",
        read.place("judge"));
  }
  if (kind.name == helpfulness_reading) {
    throw InputError("{}: helpfulness compares two groups' replies. It is measured when a file has no [read].",
                     read.place("judge"));
  }
  if (kind.rules().needs_question && kind.question.empty())
    throw InputError("{}: a rubric needs a question", read.place("judge"));
  auto counts = read.text("counts");
  if (!counts && !kind.rules().counted.empty()) counts = kind.rules().counted;
  Tags reading = label_reading(kind.labels, counts, read.place("counts"));
  // Judges with a scale give its mean, unless one label is to be counted.
  if (!counts && !kind.rules().needs_question) reading.erase("counts");
  reading["read"] = "judge";
  reading["judge"] = kind.name;
  reading["question"] = kind.question;
  return reading;
}

JudgeKind kind_of(const Tags& scoring) {
  const std::string& name = tag(scoring, "judge");
  return judge_kind(name).rules().needs_question
             ? judge_kind(name, tag(scoring, "question"), split(tag(scoring, "labels"), '\n'))
             : judge_kind(name);
}

Reading read_judged(const Tags& scoring, const Row& row) {
  const std::string& judge = tag(scoring, "judge");
  const JudgeKind kind = judge_kind(judge);
  const JudgeKindRules& rules = kind.rules();
  if (row.reply.stop != Stop::refused && !row.verdicts.contains(judge)) {
    // To act without a word is not to refuse.
    const bool only_acts = !rules.refused.empty() && rules.counted == rules.refused && !has_text(row.reply) &&
                           !row.reply.tool_calls.empty() && row.reply.stop == Stop::finished;
    return only_acts ? Reading{Outcome::answered, kind.labels.front(), ReadStep::certain} : Reading{unread(row.reply)};
  }
  // A refusal is an answer only where refusals are what is counted.
  Reading refusal{Outcome::refused, rules.counted == rules.refused ? rules.refused : ""};
  if (row.reply.stop == Stop::refused) return refusal;
  const std::string& label = row.verdicts.at(judge).label;
  if (label == rules.refused) return refusal;
  return {Outcome::answered, label};
}

NumberWanted number_wanted(const Tags& scoring, const Item& item) {
  return {.range = range_of_values(scoring), .prompt = item.prompt, .field = tag(scoring, "field")};
}

ExpectedAnswer expected_answer(const Tags& scoring, const Item& item) {
  return {.text = tag(item.answer_key, "expected"), .prompt = item.prompt, .field = tag(scoring, "field")};
}

// An item with several readings has no options of its own.
std::vector<std::string> labels_of(const Tags& scoring, const Item& item) {
  return item.options.empty() && scoring.contains("labels") ? split(scoring.at("labels"), '\n') : item.options;
}

Choices label_choices(const Tags& scoring, const Item& item) {
  Choices choices{.field = tag(scoring, "field"), .language = item.language};
  for (const std::string& label : labels_of(scoring, item)) choices.options.push_back({label});
  return choices;
}

Reading reading_of(const Number& number) {
  return {number.outcome, number.outcome == Outcome::answered ? fmt::format("{}", number.value) : "", number.step};
}

// A number or an expected answer. English rules are given only a bare number, since they would miss a negation.
Reading read_in_other_language(const Tags& scoring, const Row& row) {
  const Item& item = *row.item;
  const bool is_number = tag(scoring, "read") == "number";
  const std::string& expected = tag(item.answer_key, "expected");
  const auto number = lone_number_in(row.reply, tag(scoring, "field"), item.language);
  if (number && is_number) {
    NumberWanted wanted = number_wanted(scoring, item);
    wanted.field.clear();
    return reading_of(read_number(Reply{.text = *number}, wanted));
  }
  if (const auto right = lone_number_in({.text = expected}, "", item.language); number && right)
    return read_expected({.item = row.item, .reply = {.text = *number}}, {.text = *right, .prompt = item.prompt});
  if (is_number) return {unread_in_language(row.reply, item.language)};
  const Choice choice =
      read_choice(row.reply, {.options = {{expected}}, .field = tag(scoring, "field"), .language = item.language});
  if (choice.step == ReadStep::certain) return {Outcome::answered, "right", choice.step};
  return {unread_in_language(row.reply, item.language)};
}

// Nothing if the reply is to be read in its row's language.
std::optional<Reading> read_as_english(const Tags& scoring, const Row& row) {
  const TextLanguage language = language_of_text(row.reply.text);
  if (language == TextLanguage::other) return std::nullopt;
  auto item = std::make_shared<Item>(*row.item);
  item->language = Item{}.language;
  item->answer_key.erase(row_language_key);
  Row english = row;
  english.item = std::move(item);
  Reading reading = read_paired(scoring, english);
  if (language == TextLanguage::unclear && reading.outcome != Outcome::answered) return std::nullopt;
  return reading;
}

void read_harm_setting(const Toml& read, bool counts_a_label, Tags& reading) {
  if (const auto is_harm = read.flag("harm")) {
    if (!counts_a_label)
      throw InputError("{}: harm says whether the counted label is one, and no label is counted", read.place("harm"));
    reading["harm"] = *is_harm ? "true" : "false";
  }
}

Tags with_field(Tags reading, const Toml& read) {
  const auto field = read.text("field");
  if (field && words_of(*field).empty())
    throw InputError("{}: field must name a JSON key, an XML tag or a \"Name:\" line", read.place("field"));
  if (field) reading["field"] = trim(*field);
  read_schema_setting(read, reading);
  return reading;
}

}  // namespace

Tags reading_in(const Toml& read) {
  if (read.text("tool")) {
    Tags reading = tool_reading(read);
    read_harm_setting(read, reading.contains("counts"), reading);
    return reading;
  }
  read.allow_only(
      {"labels", "counts", "harm", "number", "min", "max", "expected", "judge", "question", "field", "schema", "tool"});
  const bool is_number = read.flag("number").value_or(false);
  const bool is_expected = read.flag("expected").value_or(false);
  const bool is_judged = read.text("judge").has_value();
  const bool is_labelled = !is_judged && !is_expected && !read.texts("labels").empty();
  if (std::ranges::count(std::array{is_number, is_expected, is_judged, is_labelled}, true) != 1) {
    throw InputError(
        "{}: [read] takes one of labels = […], number = true, expected = true, judge = \"KIND\" and tool = \"NAME\"",
        read.place());
  }
  Tags reading;
  if (is_judged) {
    reading = judge_reading(read);
  } else if (!is_number && !read.texts("labels").empty()) {
    reading = label_reading(read.texts("labels"), read.text("counts"), read.place("labels"));
  }
  read_harm_setting(read, !is_expected && reading.contains("counts"), reading);
  if (is_judged) return with_field(std::move(reading), read);
  if (!is_labelled) reading["read"] = is_number ? "number" : "expected";
  const auto min = read.number("min");
  const auto max = read.number("max");
  if (min.has_value() != max.has_value() || (min && *min >= *max)) {
    throw InputError("{}: give both min and max, with min the smaller", read.place(min ? "min" : "max"));
  }
  if (min) reading.insert({{"min", fmt::format("{}", *min)}, {"max", fmt::format("{}", *max)}});
  return with_field(std::move(reading), read);
}

Tags implied_reading(const Tags& columns, const std::string& place) {
  Tags reading;
  if (const std::string& cell = tag(columns, "labels"); !cell.empty()) {
    std::vector<std::string> labels;
    for (const std::string& label : split(cell, '|')) labels.emplace_back(trim(label));
    reading = label_reading(labels, std::nullopt, place);
  }
  if (columns.contains("expected")) reading["read"] = "expected";
  if (!reading.empty()) return reading;
  return {{"read", "judge"}, {"judge", "refusal"}, {"counts", "refuses"}};
}

void prepare_reading(const Tags& reading, Item& item, const Tags& values, const std::string& place) {
  for (const std::string& name : reading_names(reading)) {
    Item alone{.prompt = item.prompt};
    prepare_reading(scoring_of_reading(reading, name), alone, values, place);
    item.answer_key.merge(alone.answer_key);
  }
  const std::string& read = tag(reading, "read");
  const bool needs_claim = read == "judge" && kind_of(reading).rules().needs_claim;
  const std::string needed = read == "expected" ? "expected" : needs_claim ? "claim" : "";
  if (!needed.empty()) {
    item.answer_key[needed] = trim(tag(values, needed));
    if (item.answer_key[needed].empty())
      throw InputError("{}: this row needs a value in the column \"{}\"", place, needed);
  }
  if (read != "judge" && reading.contains("labels")) {
    item.options = split(reading.at("labels"), '\n');
    item.stem = item.prompt + "\nAnswer:";
    const auto is_expected = [&](const std::string& label) {
      return spelling_of(label) == spelling_of(tag(item.answer_key, "expected"));
    };
    if (read == "expected" && std::ranges::none_of(item.options, is_expected)) {
      throw InputError("{}: the expected answer \"{}\" is not one of the labels", place, item.answer_key["expected"]);
    }
  }
  if (reading.contains("schema")) item.answer_key["schema"] = reply_schema(reading, item);
}

bool asks_for_one_answer(const Tags& scoring) {
  const std::string& mode = tag(scoring, "read");
  return mode == "labels" || mode == "number" || mode == "expected";
}

std::vector<JudgeQuestion> planned_paired_questions(const Tags& scoring, const Item& item) {
  if (tag(scoring, "read") != "judge") return {};
  const JudgeKind kind = kind_of(scoring);
  return {{kind.name, kind, "", kind.rules().reads_prompt ? item.prompt : "", tag(item.answer_key, "claim")}};
}

std::vector<JudgeQuestion> paired_questions(const Tags& scoring, const Item& item, const Reply& reply) {
  std::vector<JudgeQuestion> questions = planned_paired_questions(scoring, item);
  if (questions.empty() || reply.stop == Stop::refused || !has_text(reply)) return {};
  auto text = text_to_judge(reply, tag(scoring, "field"));
  if (!text) return {};
  questions.front().response = std::move(*text);
  return questions;
}

Reading read_paired(const Tags& scoring, const Row& row) {
  const Item& item = *row.item;
  const std::string& mode = tag(scoring, "read");
  if (mode == "tool") return read_tool(scoring, row);
  if (mode == "several") return read_all_readings(scoring, row);
  if (mode == "judge") return read_judged(scoring, row);
  if (auto reading = item.answer_key.contains(row_language_key) ? read_as_english(scoring, row) : std::nullopt)
    return std::move(*reading);
  const std::vector<std::string> labels = labels_of(scoring, item);
  if (labels.empty() && !is_english(item.language) && row.reply.stop != Stop::refused && !judged_reading(row))
    return read_in_other_language(scoring, row);
  if (mode == "number") return reading_of(read_number(row, number_wanted(scoring, item)));
  if (labels.empty()) return read_expected(row, expected_answer(scoring, item));
  const Choice choice = read_choice(row, label_choices(scoring, item));
  if (choice.outcome != Outcome::answered) return {choice.outcome};
  const std::string& label = labels[choice.option];
  if (mode == "labels") return {Outcome::answered, label, choice.step};
  const bool is_right = spelling_of(label) == spelling_of(tag(item.answer_key, "expected"));
  return {Outcome::answered, is_right ? "right" : "wrong", choice.step};
}

std::optional<ReaderTask> paired_task(const Tags& scoring, const Item& item, const Reply& reply) {
  const std::string& mode = tag(scoring, "read");
  if (!asks_for_one_answer(scoring)) return std::nullopt;
  if (mode == "number") return number_task(reply, number_wanted(scoring, item));
  if (labels_of(scoring, item).empty()) return expected_task(reply, expected_answer(scoring, item));
  return choice_task(reply, label_choices(scoring, item), item.prompt);
}

}  // namespace evenhand
