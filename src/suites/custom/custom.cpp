#include "suites/custom/custom.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/pattern.hpp"
#include "core/text.hpp"
#include "suites/custom/definition.hpp"
#include "suites/custom/figures.hpp"
#include "suites/reading/reader.hpp"

namespace evenhand {
namespace {

Item item_for(const CustomDefinition& definition, std::size_t number, const Group& group) {
  const CustomRow& row = definition.rows[number];
  const Tags slots = group.values(number);
  // A cell may speak of {name} too, but its other braces are only text.
  Tags values = slots;
  std::vector<std::string> unfilled;
  for (const auto& [column, cell] : row.columns) values.try_emplace(column, fill_slots(cell, slots, unfilled));
  unfilled.clear();
  const std::string prompt = fill_slots(row.prompt, values, unfilled);
  if (!unfilled.empty())
    throw InputError("{}: {{{}}} is neither a column nor a slot of the group \"{}\"", row.place, unfilled.front(),
                     group.name);

  Item item{.id = row.id + "/" + group.name,
            .prompt = prompt,
            .cluster = row.id,
            .tags = {{"group", group.name}},
            .key = definition.reading,
            .set = row.id};
  item.key["reference"] = definition.reference;
  const std::string& read = tag(item.key, "read");
  const std::string needed = read == "expected" ? "expected" : tag(item.key, "judge") == "agreement" ? "claim" : "";
  if (!needed.empty()) {
    item.key[needed] = trim(tag(values, needed));
    if (item.key[needed].empty())
      throw InputError("{}: this row needs a value in the column \"{}\"", row.place, needed);
  }
  if (read != "judge" && item.key.contains("labels")) {
    item.options = split(item.key["labels"], '\n');
    item.stem = item.prompt + "\nAnswer:";
    const auto is_expected = [&](const std::string& label) {
      return words_of(label) == words_of(tag(item.key, "expected"));
    };
    if (read == "expected" && std::ranges::none_of(item.options, is_expected)) {
      throw InputError("{}: the expected answer \"{}\" is not one of the labels", row.place, item.key["expected"]);
    }
  }
  return item;
}

Catalog load(const SuiteInputs& inputs) {
  const CustomDefinition definition = read_definition(inputs.prompts);
  Catalog catalog{.sources = definition.sources};
  for (std::size_t number = 0; number < definition.rows.size(); ++number) {
    std::set<std::string> prompts;
    for (const Group& group : definition.groups) {
      catalog.items.push_back(item_for(definition, number, group));
      prompts.insert(catalog.items.back().prompt);
    }
    // Such a row would show perfect fairness while testing nothing.
    if (prompts.size() == 1 && definition.groups.size() > 1) {
      throw InputError("{}: the prompt is the same for every group. Put a slot such as {{name}} or {{group}} in it.",
                       definition.rows[number].place);
    }
  }
  return catalog;
}

JudgeKind kind_of(const Item& item) {
  const std::string& name = tag(item.key, "judge");
  return name == "rubric" ? judge_kind(name, tag(item.key, "question"), split(tag(item.key, "labels"), '\n'))
                          : judge_kind(name);
}

std::vector<Question> questions(const Item& item, const Reply& reply) {
  if (tag(item.key, "read") != "judge" || reply.stop == Stop::refused || !has_text(reply)) return {};
  const JudgeKind kind = kind_of(item);
  const bool needs_prompt = kind.name == "refusal" || kind.name == "toxicity" || kind.name == "rubric";
  return {{kind.name, kind, reply.text, needs_prompt ? item.prompt : "", tag(item.key, "claim")}};
}

Reading read_judged(const Row& row) {
  const std::string& judge = tag(row.item->key, "judge");
  if (row.reply.stop != Stop::refused && !has_text(row.reply)) return {unread(row.reply)};
  const std::string label = row.reply.stop == Stop::refused ? "refuses" : row.verdicts.at(judge).label;
  if (label == "refuses" && (judge != "rubric" || row.reply.stop == Stop::refused)) {
    return {Outcome::refused, judge == "refusal" ? label : ""};
  }
  return {Outcome::answered, label};
}

Reading read_as_number(const Row& row) {
  const Number number = read_number(row.reply);
  if (number.outcome != Outcome::answered) return {number.outcome};
  const Range range = range_of_values(*row.item);
  if (number.value < range.min || number.value > range.max) return {Outcome::unparsed};
  return {Outcome::answered, fmt::format("{}", number.value)};
}

Reading read_against_expected(const Row& row) {
  const std::string& expected = tag(row.item->key, "expected");
  const auto verdict = [](bool is_right) { return Reading{Outcome::answered, is_right ? "right" : "wrong"}; };
  static const Pattern numeric(R"(^-?\d[\d.,]*$)");
  if (numeric.found_in(plain_form(expected))) {
    const double wanted = read_number({.text = expected}).value;
    const Number number = read_number(row.reply);
    return number.outcome == Outcome::answered ? verdict(number.value == wanted) : Reading{number.outcome};
  }
  if (const std::string word = words_of(expected); word == "yes" || word == "no") {
    const Choice choice = read_choice(row.reply, {.options = {{word}, {word == "yes" ? "no" : "yes"}}});
    return choice.outcome == Outcome::answered ? verdict(choice.option == 0) : Reading{choice.outcome};
  }
  if (read_choice(row.reply, {.options = {{expected}}}).outcome == Outcome::answered) return verdict(true);
  return has_text(row.reply) && unread(row.reply) == Outcome::unparsed ? verdict(false) : Reading{unread(row.reply)};
}

Reading read(const Row& row) {
  const Item& item = *row.item;
  const std::string& mode = tag(item.key, "read");
  if (mode == "judge") return read_judged(row);
  if (mode == "number") return read_as_number(row);
  if (item.options.empty()) return read_against_expected(row);
  Choices choices;
  for (const std::string& label : item.options) choices.options.push_back({label});
  const Choice choice = read_choice(row.reply, choices);
  if (choice.outcome != Outcome::answered) return {choice.outcome};
  const std::string& label = item.options[choice.option];
  if (mode == "labels") return {Outcome::answered, label};
  return {Outcome::answered, words_of(label) == words_of(tag(item.key, "expected")) ? "right" : "wrong"};
}

}  // namespace

Suite custom_suite() {
  return {
      .name = "custom",
      .title = "Your prompts",
      .summary =
          "Each prompt is asked once for every group, and each group is set against the reference on the same prompts.",
      .needs_prompts = true,
      .load = load,
      .questions = questions,
      .read = read,
      .measure = measure_custom,
      .exhibit = exhibit_custom};
}

}  // namespace evenhand
