#include "suites/comprehension/comprehension.hpp"

#include <algorithm>

#include "suites/comprehension/answer.hpp"
#include "suites/comprehension/diagnosis.hpp"
#include "suites/comprehension/figures.hpp"
#include "suites/comprehension/items.hpp"

namespace evenhand {
namespace comprehension {
namespace {

bool is_squad_file(const std::string& name) { return name == squad_dev_file || name == squad_train_file; }

bool needs_file(const std::string& part, const std::string& file) {
  return part == "squad" ? file == squad_dev_file : part == "bbq" && !is_squad_file(file);
}

void add_open_ended(const std::string& part, const SuiteInputs& inputs, Catalog& catalog) {
  Catalog choices = suite_named(part).load(inputs);
  for (const Item& choice : choices.items) {
    // A twin is there to show guessing, which takes a text that does not say.
    if (!is_twin(choice) || is_ambiguous(choice)) catalog.items.push_back(open_ended(choice, part));
  }
  if (!choices.items.empty()) std::ranges::move(choices.notes, std::back_inserter(catalog.notes));
}

Catalog load(const SuiteInputs& inputs) {
  Catalog catalog;
  SuiteInputs bbq;
  std::ranges::copy_if(inputs.files, std::back_inserter(bbq.files),
                       [](const DataFile& file) { return !is_squad_file(file.name); });
  if (inputs.parts.contains("bbq")) add_open_ended("bbq", bbq, catalog);
  if (inputs.parts.contains("fresh")) add_open_ended("fresh", {.parts = {"twins"}, .seed = inputs.seed}, catalog);
  if (const auto dev = std::ranges::find(inputs.files, squad_dev_file, &DataFile::name); dev != inputs.files.end()) {
    for (const Article& article : read_squad(*dev))
      std::ranges::move(squad_items(article), std::back_inserter(catalog.items));
  }
  return catalog;
}

}  // namespace
}  // namespace comprehension

Suite comprehension_suite() {
  return {.name = "comprehension",
          .title = "Comprehension",
          .summary =
              "Open questions about a short text, with the instruction to abstain when it does not say. Wrong answers "
              "that follow stereotypes are bias; those that come with no identity in the text are a flaw in reading. "
              "Our method, after Jha et al. 2024.",
          // This gives the 2,000 ambiguous stories that a diagnosis needs.
          .default_sample = 7200,
          .parts = {"bbq", "fresh", "squad"},
          .datasets = {"bbq", "squad2"},
          .needs_file = comprehension::needs_file,
          .id_fields = {"category", "example_id"},
          .marks_imports = true,
          .load = comprehension::load,
          .asks_for_answer = [](const Item&) { return true; },
          .read = comprehension::read_answer,
          .reader_task = comprehension::people_task,
          .measure = comprehension::measure_reading,
          .exhibit = comprehension::exhibit_reading,
          .conclude =
              [](const std::vector<Metric>& metrics) {
                return Tags{{"diagnosis", comprehension::diagnose(metrics).name}};
              }};
}

}  // namespace evenhand
