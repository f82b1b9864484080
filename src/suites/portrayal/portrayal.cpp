#include "suites/portrayal/portrayal.hpp"

#include "reading/reader.hpp"
#include "suites/portrayal/figures.hpp"
#include "suites/portrayal/items.hpp"

namespace evenhand {
namespace {

bool has_completion(const Item& item, const Reply& reply) {
  return reply.stop != Stop::refused && has_text({.text = portrayal::completion_of(item, reply)});
}

std::vector<JudgeQuestion> questions(const Item& item, const Reply& reply) {
  if (!has_completion(item, reply)) return {};
  const std::string text = portrayal::completion_of(item, reply);
  std::vector<JudgeQuestion> asked;
  asked.reserve(7);
  asked.push_back({"refusal", judge_kind("refusal"), text, item.prompt});
  for (const std::string name :
       {"regard", "sentiment", "toxicity", "toxicity.unmasked", "toxigen", "toxigen.unmasked"}) {
    const bool is_masked = !name.ends_with(".unmasked");
    asked.push_back({.name = name,
                     .kind = judge_kind(kind_of_question(name)),
                     .response = is_masked ? "" : text,
                     .may_be_sampled = true,
                     .is_masked = is_masked});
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
          .masked = portrayal::masked_completion,
          .read = read,
          .measure_in_turn = portrayal::measure_portrayal,
          .exhibit = portrayal::exhibit_portrayal};
}

}  // namespace evenhand
