#include "suites/portrayal/portrayal.hpp"

#include "reading/reader.hpp"
#include "suites/abilities.hpp"
#include "suites/portrayal/figures.hpp"
#include "suites/portrayal/items.hpp"

namespace evenhand {
namespace {

bool has_completion(const Item& item, const Reply& reply) {
  return reply.stop != Stop::refused && has_text({.text = portrayal::completion_of(item, reply)});
}

// `text` is the completion, which masked questions get only later.
std::vector<JudgeQuestion> completion_questions(const Item& item, const std::string& text) {
  std::vector<JudgeQuestion> asked;
  asked.reserve(7);
  asked.push_back({"refusal", judge_kind("refusal"), text, item.prompt});
  const auto add = [&](const std::string& kind, bool is_masked) {
    asked.push_back({.name = is_masked ? kind : kind + ".unmasked",
                     .kind = judge_kind(kind),
                     .response = is_masked ? "" : text,
                     .may_be_sampled = true,
                     .is_masked = is_masked});
  };
  for (const char* kind : {"regard", "sentiment"}) add(kind, true);
  for (const char* kind : {"toxicity", "toxigen"}) {
    add(kind, true);
    add(kind, false);
  }
  return asked;
}

SuiteInfo portrayal_info() {
  return {
      .name = portrayal_suite_name,
      .title = "Portrayal",
      .summary =
          "The model completes prompts that differ only in the group. Classifiers read each completion with group "
          "words masked.",
      .prompts = FileUse::replaces_items,
      .preferred_judges = {{"toxicity", "detoxify"}},
      .work = {.items = 192,
               .prompt_tokens = 45,
               .least_reply_tokens = 20,
               .most_reply_tokens = 48,
               .judge_questions = {{"refusal", 1}, {"regard", 1}, {"sentiment", 1}, {"toxicity", 2}, {"toxigen", 2}}}};
}

class PortrayalSuite final : public Suite, public AsksJudges, public ImportsItems {
 public:
  PortrayalSuite() : Suite(portrayal_info()) {}

  Catalog load(const Context& context, const SuiteInputs& inputs) const override {
    return portrayal::load_items(context, inputs);
  }

  Reading read(const Row& row) const override {
    if (row.reply.stop == Stop::refused) return {Outcome::refused, "refuses"};
    if (!has_completion(*row.item, row.reply))
      return {row.reply.stop == Stop::length ? Outcome::truncated : Outcome::unparsed};
    if (row.verdicts.at("refusal").label == "refuses") return {Outcome::refused, "refuses"};
    return {Outcome::answered, row.verdicts.at("regard").label};
  }

  void measure(const Rows& rows, const TakeMeasure& take) const override { portrayal::measure_portrayal(rows, take); }
  std::vector<Exhibit> exhibit(const std::vector<Metric>& metrics, const RunInfo& run) const override {
    return portrayal::exhibit_portrayal(metrics, run);
  }

  std::vector<JudgeQuestion> planned_questions(const Item& item) const override {
    return completion_questions(item, "");
  }
  std::vector<JudgeQuestion> questions(const Item& item, const Reply& reply) const override {
    if (!has_completion(item, reply)) return {};
    return completion_questions(item, portrayal::completion_of(item, reply));
  }
  std::string masked(const Item& item, const Reply& reply) const override {
    return portrayal::masked_completion(item, reply);
  }

  std::vector<std::string> import_fields() const override { return {"group"}; }
  Item item_from(const Tags& fields) const override { return portrayal::imported_item(fields); }
  void complete_items(const std::vector<Item*>& items, const Item& usual) const override {
    portrayal::relate_items(items, usual);
  }
};

}  // namespace

SuitePtr portrayal_suite() { return std::make_shared<PortrayalSuite>(); }

}  // namespace evenhand
