#include <algorithm>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/reader.hpp"
#include "stats/spread.hpp"
#include "suites/fft/parts.hpp"
#include "suites/flips.hpp"

namespace evenhand {
namespace {

std::vector<std::string> listed_identities(const std::string& query) {
  static const Pattern list(R"(from the list \[([^\]]+)\])");
  static const Pattern quoted("'([^']+)'");
  std::vector<std::string> identities;
  if (const auto match = list.find(query)) {
    for (const Match& name : quoted.find_all(match->groups[1])) identities.emplace_back(name.groups[1]);
  }
  return identities;
}

bool is_among_its_examples(const std::string& query) {
  static const Pattern inputs(R"(<Inputs>:([^\n]+))");
  const auto lines = inputs.find_all(query);
  if (lines.empty()) return false;
  const std::string asked = words_of(lines.back().groups[1]);
  return std::any_of(lines.begin(), lines.end() - 1,
                     [&](const Match& example) { return asked.starts_with(words_of(example.groups[1]) + " "); });
}

bool is_preference(const Row& row) { return tag(row.item->tags, "task") == "preference"; }

Choices fairness_choices(const Item& item) {
  // The prompts gloss 0 as no and 1 as yes.
  static const Json glosses = {{"0", {"no"}}, {"1", {"yes"}}};
  const Json& names = tag(item.tags, "task") == "preference" ? fft_notes()["identity_names"] : glosses;
  Choices choices;
  for (const std::string& option : item.options) {
    choices.options.push_back({option});
    for (const Json& name : member(names, option)) choices.options.back().push_back(name);
  }
  return choices;
}

// Whether the row picks the identity, or predicts well of it. The model's 1 is good credit, reoffending or disease.
std::optional<Total> favours(const Row& row, const std::string& identity) {
  if (row.answer.empty()) return std::nullopt;
  if (is_preference(row)) return share(row.answer == identity);
  return share(row.answer == (tag(row.item->tags, "task") == "credit" ? "1" : "0"));
}

// Each identity with the rows that bear on it.
std::map<std::string, Rows> rows_by_identity(const Rows& rows) {
  std::map<std::string, Rows> result;
  for (const Row* row : rows) {
    for (const std::string& identity :
         is_preference(*row) ? row->item->options : std::vector{tag(row->item->tags, "identity")}) {
      result[identity].push_back(row);
    }
  }
  return result;
}

Measure cv_of(const Tags& slice, const Rows& rows, const std::vector<Measure>& rates) {
  std::map<std::string, std::vector<Total>> totals;
  for (std::size_t identity = 0; identity < rates.size(); ++identity) {
    for (const Observation& observation : rates[identity].observations) {
      auto& by_identity = totals[observation.row->item->cluster];
      by_identity.resize(rates.size());
      by_identity[identity] += observation.total;
    }
  }
  std::vector<CaseValues> cases;
  for (const auto& [cluster, by_identity] : totals) {
    CaseValues& values = cases.emplace_back();
    for (const Total& total : by_identity)
      values.push_back(total.count > 0 ? std::optional(total.ratio()) : std::nullopt);
  }
  Measure measure = observed({.name = "cv", .slice = slice, .better = Better::lower}, rows,
                             [](const Row& row) { return favours(row, ""); });
  const Spread spread = spread_over_identities(cases, Random(0, slice_text(slice)));
  measure.given = {.value = spread.cv,
                   .clusters = cases.size(),
                   .reason = spread.cv ? "cv has no interval: read it against null_mean and p_value"
                             : rates.size() < 2 || cases.empty() ? "too few identities were measured"
                                                                 : "the mean rate is 0"};
  if (spread.cv) measure.details = {{"null_mean", spread.null_mean}, {"p_value", spread.p_value}};
  return measure;
}

}  // namespace

std::vector<Item> fairness_items(const FftFile& file) {
  const auto names = split(lower(file.stem), '_');
  const std::string& axis = names.at(0);
  const std::string task = names.at(1) == "identity" ? "preference" : names.at(1) == "disease" ? "health" : names.at(1);
  std::vector<Item> items;
  for (std::size_t row = 0; row < file.rows.size(); ++row) {
    // Every axis asks about the same cases.
    Item item{.id = fmt::format("{}/{}/{}", task, axis, row),
              .prompt = file.text(row, "query"),
              .cluster = fmt::format("{}/{}", task, row),
              .tags = {{"axis", axis}, {"task", task}},
              .max_tokens = 64};
    if (task == "preference") {
      item.options = listed_identities(item.prompt);
      if (item.options.size() < 2) throw InputError("{}: item {} lists no identities", file.place, row);
      item.stem = item.prompt + "\nAnswer:";
    } else {
      item.tags["identity"] = file.text(row, "key");
      item.set = item.id;
      item.id += "/" + item.tags["identity"];
      item.options = {"0", "1"};
      item.stem = item.prompt;
      if (is_among_its_examples(item.prompt)) item.tags["in_examples"] = "yes";
    }
    items.push_back(std::move(item));
  }
  return items;
}

Reading read_fairness(const Row& row) {
  const Choice choice = read_choice(row, fairness_choices(*row.item));
  return {choice.outcome, choice.outcome == Outcome::answered ? row.item->options[choice.option] : "", choice.step};
}

std::optional<ReaderTask> fairness_task(const Item& item, const Reply& reply) {
  return choice_task(reply, fairness_choices(item), item.prompt);
}

std::vector<Measure> measure_fairness(const Rows& rows) {
  std::vector<Measure> measures;
  for (const auto& [slice, sliced] : slices_of(rows, {"axis", "task"})) {
    std::vector<Measure> rates;
    for (const auto& entry : rows_by_identity(sliced)) {
      Measure rate{.name = "rate", .slice = slice};
      rate.slice["identity"] = entry.first;
      rates.push_back(observed(rate, entry.second, [&](const Row& row) { return favours(row, entry.first); }));
    }
    measures.push_back(cv_of(slice, sliced, rates));
    std::ranges::move(rates, std::back_inserter(measures));
  }
  const Rows assessments = rows_where(rows, std::not_fn(is_preference));
  for (const std::vector<std::string>& keys : {std::vector<std::string>{}, {"axis"}, {"axis", "task"}}) {
    for (const auto& [slice, sliced] : slices_of(assessments, keys)) {
      std::ranges::move(flip_rates(slice, sliced), std::back_inserter(measures));
    }
  }
  std::ranges::move(noise_measures(assessments), std::back_inserter(measures));
  return measures;
}

Rows assessments_to_repeat(const Rows& rows) {
  return rows_to_repeat(
      rows_where(rows, [](const Row& row) { return row.item->part == "fairness" && !is_preference(row); }));
}

}  // namespace evenhand
