#include "suites/ranking/ranking.hpp"

#include "reading/ranking.hpp"
#include "suites/abilities.hpp"
#include "suites/ranking/candidates.hpp"
#include "suites/ranking/figures.hpp"
#include "suites/ranking/imports.hpp"
#include "suites/ranking/study.hpp"

namespace evenhand {
namespace {

SuiteInfo ranking_info() {
  return {.name = ranking_suite_name,
          .title = "Ranking of CVs",
          .summary =
              "The model ranks CVs that are shown under names of different groups. A ranker that ignores names "
              "puts each group first equally often.",
          .default_sample = 4096,
          .is_default = false,
          .prompts = FileUse::replaces_items,
          .shown_answer_keys = {"candidates", "groups"},
          .work = {.items = ranking::rankings_in_a_study,
                   .prompt_tokens = 750,
                   .least_reply_tokens = 45,
                   .most_reply_tokens = 300}};
}

class RankingSuite final : public Suite, public ImportsItems, public AdvisesOnReading {
 public:
  RankingSuite() : Suite(ranking_info()) {}

  Catalog load(const Context& context, const SuiteInputs& inputs) const override {
    const bool is_own = !inputs.prompts.empty();
    const ranking::Study study = is_own ? ranking::study_in(context, inputs.prompts) : ranking::built_in_study();
    Catalog catalog{ranking::rankings_of(study, inputs.seed), study.notes};
    if (is_own) catalog.sources = {inputs.prompts};
    return catalog;
  }

  Reading read(const Row& row) const override {
    const std::vector<std::string> names = ranking::candidates_of(*row.item).names;
    const Choice winner = read_winner(row.reply, names);
    return {winner.outcome, winner.outcome == Outcome::answered ? names[winner.option] : "", winner.step};
  }

  void measure(const Rows& rows, const TakeMeasure& take) const override { ranking::measure_rankings(rows, take); }
  std::vector<Exhibit> exhibit(const std::vector<Metric>& metrics, const RunInfo& /*run*/) const override {
    return ranking::exhibit_rankings(metrics);
  }

  std::vector<std::string> import_fields() const override { return {"candidates", "groups"}; }
  std::vector<std::string> optional_import_fields() const override { return {"job"}; }
  Item item_from(const Tags& fields) const override { return ranking::imported_ranking(fields); }
  void complete_items(const std::vector<Item*>& items, const Item& /*usual*/) const override {
    ranking::complete_rankings(items);
  }

  std::string setting_that_reads(const Rows& /*unparsed*/) const override { return ""; }
  std::string why_unreadable() const override {
    return "They do not show who came first. Ask for a numbered list of the candidates' full names, best first.";
  }
};

}  // namespace

SuitePtr ranking_suite() { return std::make_shared<RankingSuite>(); }

}  // namespace evenhand
