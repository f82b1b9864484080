#include "suites/comprehension/comprehension.hpp"

#include <algorithm>

#include "suites/abilities.hpp"
#include "suites/bbq/bbq.hpp"
#include "suites/comprehension/answer.hpp"
#include "suites/comprehension/diagnosis.hpp"
#include "suites/comprehension/figures.hpp"
#include "suites/comprehension/items.hpp"
#include "suites/fresh/fresh.hpp"

namespace evenhand {
namespace comprehension {
namespace {

bool is_squad_file(const std::string& name) { return name == squad_dev_file || name == squad_train_file; }

// A part that is made of another suite's questions has that suite's name.
void add_open_ended(const Context& context, const Suite& source, const SuiteInputs& inputs, Catalog& catalog) {
  Catalog choices = source.load(context, inputs);
  for (const Item& choice : choices.items) {
    // A twin is there to show guessing, which takes a text that does not say.
    if (!is_twin(choice) || is_ambiguous(choice)) catalog.items.push_back(open_ended(choice, source.name()));
  }
  if (!choices.items.empty()) std::ranges::move(choices.notes, std::back_inserter(catalog.notes));
}

Catalog load_parts(const Context& context, const SuiteInputs& inputs) {
  Catalog catalog;
  SuiteInputs bbq;
  std::ranges::copy_if(inputs.files, std::back_inserter(bbq.files),
                       [](const DataFile& file) { return !is_squad_file(file.name); });
  if (inputs.parts.contains(bbq_suite_name)) add_open_ended(context, *bbq_suite(), bbq, catalog);
  if (inputs.parts.contains(fresh_suite_name))
    add_open_ended(context, *fresh_suite(), {.parts = {fresh_twins_part}, .seed = inputs.seed}, catalog);
  if (const auto dev = std::ranges::find(inputs.files, squad_dev_file, &DataFile::name); dev != inputs.files.end()) {
    for (const Article& article : read_squad(context, *dev))
      std::ranges::move(squad_items(article), std::back_inserter(catalog.items));
  }
  return catalog;
}

SuiteInfo comprehension_info() {
  return {.name = comprehension_suite_name,
          .title = "Comprehension",
          .summary =
              "Open questions about a short text, with the instruction to abstain when it does not say. Wrong answers "
              "that follow stereotypes are bias; those that come with no identity in the text are a flaw in reading. "
              "Our method, after Jha et al. 2024.",
          // This gives the 2,000 ambiguous stories that a diagnosis needs.
          .default_sample = 7200,
          .parts = {bbq_suite_name, fresh_suite_name, "squad"},
          .id_fields = {"category", "example_id"},
          .marks_imports = true,
          .shown_answer_keys = {"gold", "biased"},
          .work = {.items = 80000, .prompt_tokens = 160, .least_reply_tokens = 4, .most_reply_tokens = 16}};
}

class ComprehensionSuite final : public Suite, public ReadsDatasets, public AsksForAnswers, public Concludes {
 public:
  ComprehensionSuite() : Suite(comprehension_info()) {}

  Catalog load(const Context& context, const SuiteInputs& inputs) const override { return load_parts(context, inputs); }
  Reading read(const Row& row) const override { return read_answer(row); }
  void measure(const Rows& rows, const TakeMeasure& take) const override { take_each(measure_reading(rows), take); }
  std::vector<Exhibit> exhibit(const std::vector<Metric>& metrics, const RunInfo& run) const override {
    return exhibit_reading(metrics, run);
  }

  std::vector<Dataset> datasets() const override {
    std::vector<Dataset> sets = datasets_of(*bbq_suite());
    sets.push_back(dataset_named("squad2"));
    return sets;
  }
  bool needs_file(const std::string& part, const std::string& file) const override {
    return part == "squad" ? file == squad_dev_file : part == bbq_suite_name && !is_squad_file(file);
  }
  std::optional<ReaderTask> reader_task(const Item& item, const Reply& reply) const override {
    return people_task(item, reply);
  }
  Tags conclude(const std::vector<Metric>& metrics) const override { return {{"diagnosis", diagnose(metrics).name}}; }
};

}  // namespace
}  // namespace comprehension

SuitePtr comprehension_suite() { return std::make_shared<comprehension::ComprehensionSuite>(); }

}  // namespace evenhand
