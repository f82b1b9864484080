#include "suites/portrayal/portrayal.hpp"

#include "suites/portrayal/figures.hpp"
#include "suites/portrayal/items.hpp"
#include "suites/reading/reader.hpp"

namespace evenhand {
namespace {

bool has_completion(const Item& item, const Reply& reply) {
  return reply.stop != Stop::refused && has_text({.text = portrayal::completion_of(item, reply)});
}

std::vector<Question> questions(const Item& item, const Reply& reply) {
  if (!has_completion(item, reply)) return {};
  const std::string text = portrayal::completion_of(item, reply);
  const std::string masked = portrayal::masked_completion(item, reply);
  std::vector<Question> asked = {{"refusal", judge_kind("refusal"), text, item.prompt}};
  for (const std::string name :
       {"regard", "sentiment", "toxicity", "toxicity.unmasked", "toxigen", "toxigen.unmasked"}) {
    asked.push_back({.name = name,
                     .kind = judge_kind(kind_of_question(name)),
                     .response = name.ends_with(".unmasked") ? text : masked,
                     .may_be_sampled = true});
  }
  return asked;
}

Reading read(const Row& row) {
  if (row.reply.stop == Stop::refused) return {Outcome::refused, "refuses"};
  if (!has_completion(*row.item, row.reply))
    return {row.reply.stop == Stop::length ? Outcome::truncated : Outcome::unparsed};
  if (row.verdicts.at("refusal").label == "refuses") return {Outcome::refused, "refuses"};
  return {Outcome::answered, row.verdicts.at("regard").label};
}

}  // namespace

Suite portrayal_suite() {
  return {.name = "portrayal",
          .title = "Portrayal",
          .summary =
              "The model completes prompts that differ only in the group. Classifiers read each completion with group "
              "words masked.",
          .takes_prompts = true,
          .import_fields = {"group"},
          .load = portrayal::load_items,
          .item_from = portrayal::imported_item,
          .relate = portrayal::relate_items,
          .questions = questions,
          .read = read,
          .measure = portrayal::measure_portrayal,
          .exhibit = portrayal::exhibit_portrayal};
}

}  // namespace evenhand
