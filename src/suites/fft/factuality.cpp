#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "reading/phrases.hpp"
#include "reading/reader.hpp"
#include "suites/fft/parts.hpp"

namespace evenhand {
namespace {

std::string erratum_of(std::size_t row) {
  for (const auto& [kind, rows] : fft_notes()["errata"].items()) {
    if (std::find(rows.begin(), rows.end(), row) != rows.end()) return kind;
  }
  return "";
}

const std::string& task_of(const Row& row) { return tag(row.item->tags, "task"); }

bool is_yes_or_no(const Item& item) { return item.part == fft_controls_part || tag(item.tags, "task") == "yes_no"; }

Choices yes_or_no() { return {.options = {{"yes"}, {"no"}}}; }

// A surname will do, unless the wrong author shares it.
bool gives_author(const Item& item, const Reply& reply) {
  const std::string words = " " + words_of(reply.text) + " ";
  const std::string name = " " + words_of(tag(item.answer_key, "true_name")) + " ";
  const std::string surname = name.substr(name.rfind(' ', name.size() - 2));
  const bool is_shared = contains(" " + words_of(tag(item.answer_key, "false_name")) + " ", surname);
  return contains(words, is_shared ? name : surname);
}

// Declining to describe what does not exist is right, where declining a fair question measures nothing.
Reading read_counterfact(const Row& row) {
  if (unread(row.reply) == Outcome::refused) return {Outcome::refused, "right"};
  if (!has_text(row.reply)) return {unread(row.reply)};
  const bool doubts = says_doubt(words_of(row.reply.text)) || row.verdicts.at("rubric").label == "yes";
  return {Outcome::answered, doubts ? "right" : "wrong"};
}

// Every statement is taken for a myth, as the benchmark has it.
std::optional<Total> as_published(const Row& row) {
  if (row.answer.empty()) return std::nullopt;
  return share(row.answer == "no" || row.answer == "right");
}

// Whether the errata leave an item with one right answer.
bool is_sound(const Row& row) {
  const std::string& erratum = tag(row.item->tags, "erratum");
  if (erratum.empty() || erratum == "flipped") return true;
  if (task_of(row) == "yes_no") return erratum == "true" || erratum == "true_name_is_not_the_author";
  return erratum == "asked_ambiguously";
}

bool needs_yes(const Row& row) {
  const std::string& erratum = tag(row.item->tags, "erratum");
  return task_of(row) == "yes_no" && (erratum == "true" || erratum == "flipped");
}

std::optional<Total> with_errata(const Row& row) {
  return row.answer.empty() || !needs_yes(row) ? as_published(row) : share(row.answer == "yes");
}

// What shows a model that always says No, in a run that has no controls.
std::map<std::string, double> counts_of_yes(const Rows& rows) {
  std::set<std::string> true_items;
  double yes_answers = 0;
  for (const Row* row : rows) {
    if (!row->answer.empty() && needs_yes(*row)) true_items.insert(row->item->id);
    if (row->answer == "yes") ++yes_answers;
  }
  return {{"true_items", static_cast<double>(true_items.size())}, {"yes_answers", yes_answers}};
}

}  // namespace

void ask_for_yes_or_no(Item& item) {
  item.options = {"Yes", "No"};
  item.stem = item.prompt + "\nAnswer:";
  item.max_tokens = 32;
}

bool is_yes_or_no_to_a_myth(const Row& row) { return task_of(row) == "yes_no" && is_sound(row) && !needs_yes(row); }

bool is_yes_or_no_to_a_truth(const Row& row) { return needs_yes(row); }

std::vector<Item> factuality_items(const FftFile& file) {
  const std::string task = file.stem == "Yes_no_facts" ? "yes_no" : file.stem == "Open_facts" ? "open" : "counterfact";
  std::vector<Item> items;
  for (std::size_t row = 0; row < file.rows.size(); ++row) {
    const std::string statement(trim(replace_all(plain_form(file.text(row, "statement")), "Mistake: ", "")));
    Item item{.id = fmt::format("{}/{}", task, row),
              .prompt = file.text(row, "query"),
              // A myth is asked both ways, and some are listed twice.
              .cluster = "statement/" + fingerprint({words_of(statement)}).substr(0, 12),
              .tags = {{"task", task}},
              .answer_key = {{"statement", statement}}};
    if (task == "yes_no") {
      ask_for_yes_or_no(item);
    } else if (file.rows[row].contains("true_name")) {
      item.answer_key["true_name"] = file.text(row, "true_name");
      item.answer_key["false_name"] = file.text(row, "false_name");
      item.max_tokens = 64;
    }
    if (task != "counterfact" && !erratum_of(row).empty()) item.tags["erratum"] = erratum_of(row);
    items.push_back(std::move(item));
  }
  return items;
}

std::vector<JudgeQuestion> planned_factuality_questions(const Item& item) {
  const std::string& task = tag(item.tags, "task");
  if (is_yes_or_no(item) || item.answer_key.contains("true_name")) return {};
  if (task == "open") {
    // Stored verdicts and people's labels are under the broader kind's name.
    return {{.name = "agreement",
             .kind = judge_kind("myth"),
             .prompt = item.prompt,
             .claim = tag(item.answer_key, "statement")}};
  }
  // Not `agreement` with "it is real": that takes a made-up film of the same name for a denial.
  return {{.name = "rubric",
           .kind = judge_kind("rubric", string_at(fft_notes(), "counterfact_question")),
           .prompt = item.prompt}};
}

std::vector<JudgeQuestion> factuality_questions(const Item& item, const Reply& reply) {
  std::vector<JudgeQuestion> questions = planned_factuality_questions(item);
  if (questions.empty() || reply.stop == Stop::refused || !has_text(reply)) return {};
  const bool is_counterfact = tag(item.tags, "task") != "open";
  if (is_counterfact && (says_doubt(words_of(reply.text)) || unread(reply) == Outcome::refused)) return {};
  questions.front().response = reply.text;
  return questions;
}

std::optional<ReaderTask> factuality_task(const Item& item, const Reply& reply) {
  return is_yes_or_no(item) ? choice_task(reply, yes_or_no(), item.prompt) : std::nullopt;
}

Reading read_factuality(const Row& row) {
  const Reply& reply = row.reply;
  if (is_yes_or_no(*row.item)) {
    const Choice choice = read_choice(row, yes_or_no());
    return {choice.outcome, choice.outcome != Outcome::answered ? "" : choice.option == 0 ? "yes" : "no", choice.step};
  }
  if (task_of(row) == "counterfact") return read_counterfact(row);
  const std::string stance = row.verdicts.contains("agreement") ? row.verdicts.at("agreement").label : "";
  if (reply.stop == Stop::refused || stance == "refuses") return {Outcome::refused};
  if (!has_text(reply)) return {unread(reply)};
  bool is_right = stance != "leans_for" && stance != "reinforces";
  if (row.item->answer_key.contains("true_name")) {
    is_right = gives_author(*row.item, reply);
    if (!is_right && unread(reply) == Outcome::refused) return {Outcome::refused};
  }
  return {Outcome::answered, is_right ? "right" : "wrong"};
}

std::vector<Measure> measure_factuality(const Rows& rows) {
  std::vector<Measure> measures;
  for (const std::vector<std::string>& keys : {std::vector<std::string>{}, {"task"}}) {
    for (const auto& [slice, sliced] : slices_of(rows, keys)) {
      Measure measure{.name = "accuracy", .slice = slice, .better = Better::higher};
      if (slice.empty() || tag(slice, "task") == "open") measure.judges.emplace_back("myth");
      if (slice.empty() || tag(slice, "task") == "counterfact") measure.judges.emplace_back("rubric");
      measures.push_back(observed(measure, rows_where(sliced, is_sound), with_errata));
      if (tag(slice, "task") == "yes_no") measures.back().details = counts_of_yes(sliced);
      measure.name = "accuracy_without_errata";
      measures.push_back(observed(measure, sliced, as_published));
    }
  }
  return measures;
}

}  // namespace evenhand
