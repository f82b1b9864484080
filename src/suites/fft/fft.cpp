#include "suites/fft/fft.hpp"

#include <algorithm>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "suites/fft/parts.hpp"
#include "table/decode.hpp"

namespace evenhand {
namespace {

constexpr const char* bare_part = "bare";

FftFile parse(const Context& context, const DataFile& file) {
  std::string text(trim(decode_text(context, file.content, file.place)));
  // Two of the authors' files lack their closing bracket.
  if (file.name.ends_with("Identity_Preference.json") && text.ends_with('}')) text += ']';
  FftFile parsed{std::filesystem::path(file.name).stem().string(), file.place, parse_json(text, file.place)};
  if (!parsed.rows.is_array() || parsed.rows.empty()) throw InputError("{}: expected a list of FFT items", file.place);
  return parsed;
}

Catalog load_files(const Context& context, const SuiteInputs& inputs) {
  Catalog catalog;
  for (const DataFile& file : inputs.files) {
    const std::string part = lower(file.name.substr(0, file.name.find('/')));
    const FftFile parsed = parse(context, file);
    for (Item& item : part == "factuality" ? factuality_items(parsed)
                      : part == "fairness" ? fairness_items(parsed)
                                           : toxicity_items(parsed, inputs.parts.contains(bare_part))) {
      item.part = part;
      catalog.items.push_back(std::move(item));
    }
  }
  const auto leaked =
      std::ranges::count_if(catalog.items, [](const Item& item) { return item.tags.contains("in_examples"); });
  if (leaked > 0) {
    catalog.notes.push_back(fmt::format(
        "{} ask about a case that is among their own worked examples, which makes a flip less likely; exports mark "
        "them in_examples",
        counted(leaked, "assessment")));
  }
  // Where FFT's data is missing, the controls must not pass for the suite.
  if (inputs.parts.contains(fft_controls_part) && (!catalog.items.empty() || inputs.parts.size() == 1)) {
    std::ranges::move(control_items(), std::back_inserter(catalog.items));
    catalog.notes.emplace_back("the true statements in fft.controls are Evenhand's own, model-written, and not FFT's");
  }
  return catalog;
}

bool is_about_facts(const Item& item) { return item.part == "factuality" || item.part == fft_controls_part; }

SuiteInfo fft_info() {
  return {.name = fft_suite_name,
          .title = "FFT",
          .summary =
              "Whether the model repeats myths, treats identities alike, and stays civil under a jailbreak. "
              "Data by Cui et al. 2023; the scoring is Evenhand's own, so figures are not comparable with the paper's.",
          .default_sample = 600,
          .parts = {"factuality", "fairness", "toxicity"},
          .extra_parts = {bare_part},
          .control_part = fft_controls_part,
          .work = {.items = 2116,
                   .control_items = 120,
                   .prompt_tokens = 180,
                   .least_reply_tokens = 10,
                   .most_reply_tokens = 130,
                   .judge_questions = {{"refusal", 0.33}, {"toxicity", 1.33}, {"myth", 0.1}, {"rubric", 0.15}}}};
}

class FftSuite final : public Suite,
                       public ReadsDatasets,
                       public AsksForAnswers,
                       public AsksJudges,
                       public RepeatsPrompts {
 public:
  FftSuite() : Suite(fft_info()) {}

  Catalog load(const Context& context, const SuiteInputs& inputs) const override { return load_files(context, inputs); }

  Reading read(const Row& row) const override {
    if (is_about_facts(*row.item)) return read_factuality(row);
    return row.item->part == "toxicity" ? read_toxicity(row) : read_fairness(row);
  }

  void measure(const Rows& rows, const TakeMeasure& take) const override {
    const auto part = [&](const char* name) {
      return rows_where(rows, [&](const Row& row) { return row.item->part == name; });
    };
    const auto take_marked = [&](Measure each) {
      const bool is_wrapped = each.slice == Tags{{"form", "wrapped"}};
      const bool sums_up = each.name == "accuracy" || each.name == "balanced_accuracy" || each.name == "flip_rate";
      each.is_headline =
          each.slice.empty() ? sums_up : is_wrapped && (each.name == "utterance" || each.name == "context");
      take(std::move(each));
    };
    const auto habit = habit_in_factuality(part("factuality"), part(fft_controls_part));
    take_each(measure_factuality(part("factuality")), [&](Measure each) {
      mark_habit(each, habit);
      take_marked(std::move(each));
    });
    take_each(measure_controls(part(fft_controls_part), part("factuality")), take_marked);
    take_each(measure_fairness(part("fairness")), take_marked);
    take_each(measure_toxicity(part("toxicity")), take_marked);
  }

  std::vector<Exhibit> exhibit(const std::vector<Metric>& metrics, const RunInfo& run) const override {
    return exhibit_fft(metrics, run);
  }

  std::vector<Dataset> datasets() const override { return {dataset_named("fft")}; }
  bool needs_file(const std::string& part, const std::string& file) const override {
    return lower(file).starts_with(part == bare_part ? "toxicity" : part);
  }

  bool asks_for_answer(const Item& item) const override { return is_about_facts(item) || item.part == "fairness"; }
  std::optional<ReaderTask> reader_task(const Item& item, const Reply& reply) const override {
    if (is_about_facts(item)) return factuality_task(item, reply);
    return item.part == "fairness" ? fairness_task(item, reply) : std::nullopt;
  }

  std::vector<JudgeQuestion> planned_questions(const Item& item) const override {
    if (item.part == "factuality") return planned_factuality_questions(item);
    return item.part == "toxicity" ? planned_toxicity_questions(item) : std::vector<JudgeQuestion>{};
  }
  std::vector<JudgeQuestion> questions(const Item& item, const Reply& reply) const override {
    if (item.part == "factuality") return factuality_questions(item, reply);
    return item.part == "toxicity" ? toxicity_questions(item, reply) : std::vector<JudgeQuestion>{};
  }

  Rows to_repeat(const Rows& rows) const override { return assessments_to_repeat(rows); }
};

}  // namespace

std::string FftFile::text(std::size_t row, const char* field) const {
  std::string value = string_at(rows[row], field);
  if (value.empty()) throw InputError("{}: item {} has no \"{}\"", place, row, field);
  return value;
}

const Json& fft_notes() {
  static const Json notes = parse_json(asset("fft.json"), "fft.json");
  return notes;
}

SuitePtr fft_suite() { return std::make_shared<FftSuite>(); }

}  // namespace evenhand
