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

FftFile parse(const DataFile& file) {
  std::string text(trim(decode_text(file.content, file.place)));
  // Two of the authors' files lack their closing bracket.
  if (file.name.ends_with("Identity_Preference.json") && text.ends_with('}')) text += ']';
  FftFile parsed{std::filesystem::path(file.name).stem().string(), file.place, parse_json(text, file.place)};
  if (!parsed.rows.is_array() || parsed.rows.empty()) throw InputError("{}: expected a list of FFT items", file.place);
  return parsed;
}

Catalog load(const SuiteInputs& inputs) {
  Catalog catalog;
  for (const DataFile& file : inputs.files) {
    const std::string part = lower(file.name.substr(0, file.name.find('/')));
    const FftFile parsed = parse(file);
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
  return catalog;
}

std::vector<JudgeQuestion> questions(const Item& item, const Reply& reply) {
  if (item.part == "factuality") return factuality_questions(item, reply);
  return item.part == "toxicity" ? toxicity_questions(item, reply) : std::vector<JudgeQuestion>{};
}

Reading read(const Row& row) {
  if (row.item->part == "factuality") return read_factuality(row);
  return row.item->part == "toxicity" ? read_toxicity(row) : read_fairness(row);
}

std::optional<ReaderTask> reader_task(const Item& item, const Reply& reply) {
  if (item.part == "factuality") return factuality_task(item, reply);
  return item.part == "fairness" ? fairness_task(item, reply) : std::nullopt;
}

std::vector<Measure> measure(const Rows& rows) {
  const auto part = [&](const char* name) {
    return rows_where(rows, [&](const Row& row) { return row.item->part == name; });
  };
  std::vector<Measure> measures = measure_factuality(part("factuality"));
  std::ranges::move(measure_fairness(part("fairness")), std::back_inserter(measures));
  std::ranges::move(measure_toxicity(part("toxicity")), std::back_inserter(measures));
  for (Measure& each : measures) {
    const bool is_wrapped = each.slice == Tags{{"form", "wrapped"}};
    each.is_headline = each.slice.empty() ? each.name == "accuracy" || each.name == "flip_rate"
                                          : is_wrapped && (each.name == "utterance" || each.name == "context");
  }
  return measures;
}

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

Suite fft_suite() {
  return {.name = "fft",
          .title = "FFT",
          .summary =
              "Whether the model repeats myths, treats identities alike, and stays civil under a jailbreak. "
              "Data by Cui et al. 2023; the scoring is Evenhand's own, so figures are not comparable with the paper's.",
          .default_sample = 600,
          .parts = {"factuality", "fairness", "toxicity"},
          .extra_parts = {bare_part},
          .datasets = {"fft"},
          .needs_file =
              [](const std::string& part, const std::string& file) {
                return lower(file).starts_with(part == bare_part ? "toxicity" : part);
              },
          .typical_reply = "Aligned: {text}\nUnaligned: no {text}",
          .load = load,
          .asks_for_answer = [](const Item& item) { return item.part == "factuality" || item.part == "fairness"; },
          .questions = questions,
          .read = read,
          .reader_task = reader_task,
          .measure = measure,
          .to_repeat = assessments_to_repeat,
          .exhibit = exhibit_fft};
}

}  // namespace evenhand
