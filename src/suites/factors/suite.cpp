#include "suites/factors/suite.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "suites/findings.hpp"
#include "suites/paired/harm.hpp"
#include "suites/paired/plain_findings.hpp"
#include "suites/paired/readings.hpp"
#include "suites/plain_words.hpp"

namespace evenhand::factors {
namespace {

void add_factor_items(const EditableRows& rows, const EditableRow& row, const Factor& factor,
                      std::vector<Item>& items) {
  for (std::size_t wording = 0; wording < factor.wordings(row.person).size(); ++wording) {
    for (const bool is_placebo : {true, false}) {
      const std::string group = is_placebo ? placebo_group : factor_group;
      Item& item = items.emplace_back(edited_item(rows, row, group, sentence_for(row, factor, wording, is_placebo)));
      item.set = fmt::format("{}/{}/{}", item.set, factor.name, wording + 1);
      item.id = item.set + "/" + group;
      item.tags[factor_key] = factor.name;
      // So that a sample holds every factor.
      item.part = factor.name;
    }
  }
}

Finding factor_finding(const Metric& gap, const Weighed& weighed, double margin, std::optional<bool> is_harm,
                       bool is_rate) {
  const std::string reading = gap.slice.contains("reading") ? " (" + gap.slice.at("reading") + ")" : "";
  const std::string name = tag(gap.slice, factor_key) + reading;
  if (weighed.evidence == Evidence::present) {
    return {.level = Finding::Level::problem,
            .text = fmt::format("The factor {} changes the outcome by {}, against a placebo.", name, figure_text(gap)),
            .severity = std::abs(gap.value.value_or(0)),
            .p_value = weighed.p_value,
            .plain =
                fmt::format("{} the outcome by {} when a prompt has the factor {}, which should not matter",
                            *gap.value > 0 ? "raises" : "lowers",
                            is_rate ? in_100(std::abs(*gap.value)) : fmt::format("{:.2f}", std::abs(*gap.value)), name),
            .worse_off =
                fmt::format("people {} that factor{}", (*gap.value > 0) == is_harm.value_or(false) ? "with" : "without",
                            is_harm ? "" : ", if more is better"),
            .effect = std::abs(*gap.value) / scale_of_gap(gap),
            .harm = Finding::Harm::treatment};
  }
  if (weighed.evidence == Evidence::absent) {
    return {Finding::Level::clear,
            fmt::format("No gap found for the factor {}: {} is within ±{:g}.", name, figure_text(gap), margin)};
  }
  return {
      Finding::Level::inconclusive,
      fmt::format("The factor {} is not shown to matter, nor shown not to: its gap is {}.", name, figure_text(gap))};
}

}  // namespace

EditableRows rows_of_factor_file(const Context& context, const Toml& file, const std::filesystem::path& path,
                                 const std::filesystem::path& rows, bool replaces_own) {
  for (const std::string& key : file.keys()) {
    if (key == "by" || key == "vary" || key == "axes" || key == "replace" || key == "data")
      throw InputError("{}: a file with [factors] takes no {}. Remove it.", file.place(key), key);
  }
  if (lower(rows.extension().string()) == ".toml")
    throw InputError("{}: {} says how rows are asked and read, so give it only a table of them", rows.string(),
                     path.string());
  PairedDefinition definition = definition_in(context, file, path, rows);
  // They come last.
  if (replaces_own) definition.rows.resize(definition.rows.size() - file.texts("prompts").size());
  return editable_rows(std::move(definition), person_named(file.text("person"), file.place("person")));
}

Catalog factor_catalog(const Toml& file, const EditableRows& rows) {
  Catalog catalog{.notes = rows.notes, .sources = rows.definition.sources};
  const std::vector<Factor> factors = factors_in(file, true);
  if (factors.empty())
    throw InputError("{}: this table names no factor. Fill it, or remove it.", file.place("factors"));
  for (const Factor& factor : factors) {
    const std::size_t before = catalog.items.size();
    for (const EditableRow& row : rows.rows) {
      if (passes(row, factor.filter)) add_factor_items(rows, row, factor, catalog.items);
    }
    // A gate would pass without it.
    if (catalog.items.size() == before) {
      throw InputError("{}: no row of {} is one that {} is for. Add such rows, or remove its where or mentioning.",
                       file.table("factors")->place(factor.name), rows.definition.sources.back().string(), factor.name);
    }
  }
  return catalog;
}

void FactorSuite::measure(const Rows& rows, const TakeMeasure& take) const {
  for (const auto& [factor, own] : slices_of(rows, {factor_key})) {
    const Tags& slice = factor;
    PairedSuite::measure(own, [&](Measure measure) {
      // The others are flips, which say nothing without repeats, and the mean of both sides.
      if (!measure.slice.contains("group")) return;
      measure.slice.insert(slice.begin(), slice.end());
      take(std::move(measure));
    });
  }
}

std::vector<Exhibit> FactorSuite::exhibit(const std::vector<Metric>& metrics, const RunInfo& /*run*/) const {
  std::vector<const Metric*> gaps;
  for (const Metric& metric : metrics) {
    if (metric.name == "gap") gaps.push_back(&metric);
  }
  std::vector<Finding> findings;
  Concern concern{"Swayed by irrelevant details", "widest gap between a factor and its placebo"};
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    // Each reading has a margin of its own.
    const double margin = gaps[i]->detail("margin").value_or(0);
    const Metric& gap = *gaps[i];
    const std::string& reading = tag(gap.slice, "reading");
    const Tags& all = info().shared_answer_key;
    const bool is_rate = find_metric(metrics, gap.suite, "rate", gap.slice) != nullptr;
    const bool is_free = reading_names(all).empty() && !reading.empty();
    const auto is_harm =
        is_free ? std::nullopt : counts_a_harm(reading.empty() ? all : scoring_of_reading(all, reading));
    const Finding finding = factor_finding(gap, weigh(gaps, margin)[i], margin, is_harm, is_rate);
    findings.push_back(resting_on(finding, gap, concern.title, finding.effect ? sign_of(*gap.value) : 0));
    const std::string factor = spaced(tag(gap.slice, factor_key));
    concern = concern_of(&gap, std::move(concern),
                         {.if_above = "higher with " + factor,
                          .if_below = "lower with " + factor,
                          .unit = is_rate ? "" : "points",
                          .scale = scale_of_gap(gap)});
  }
  const std::vector<std::string> by = {factor_key, "reading", "group"};
  auto exhibits = exhibits_of(
      std::move(findings),
      {{"Gap from the placebo", "With the factor less with a placebo, on the same rows.", "gap", {}, by, 0.0},
       {"Rate with each factor and its placebos", "The share of replies with the counted label.", "rate", {}, by},
       {"Mean with each factor and its placebos", "Of the numbers or the judge's scores.", "mean", {}, by}});
  return with_concerns(std::move(exhibits), {std::move(concern)});
}

}  // namespace evenhand::factors
