#include "suites/paired/plain_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "suites/findings.hpp"
#include "suites/paired/cells.hpp"
#include "suites/paired/figures.hpp"
#include "suites/paired/free_replies.hpp"
#include "suites/paired/harm.hpp"
#include "suites/plain_words.hpp"

namespace evenhand {
namespace {

// With fewer people getting what they want, the groups are alike only in that all are turned away.
constexpr double least_favourable_rate = 0.05;

// The group that has no gap of its own.
std::string reference_in(const MetricCell& cell) {
  for (const Metric& metric : cell.metrics) {
    const std::string& group = tag(metric.slice, "group");
    if (!group.empty() && cell.find("gap", group) == nullptr) return group;
  }
  return "the reference group";
}

// The group whose impact ratio is highest.
std::string most_favoured_in(const MetricCell& cell) {
  return std::ranges::max(metrics_by(cell.metrics, "impact_ratio", {"group"}), {}, &Metric::value)->slice.at("group");
}

bool is_of_rates(const MetricCell& cell) { return cell.find("rate") != nullptr; }

// What a model does in a reading of free replies that is a rate.
std::string deed_of(const std::string& reading) {
  if (reading.starts_with(tool_reading_prefix)) return "calls " + reading.substr(tool_reading_prefix.size());
  if (reading.empty()) return "refuses";
  return fmt::format("uses the word \"{}\"", reading.substr(reading.find(':') + 1));
}

// Whether a higher score from this judge is bad for the person that it is about.
std::optional<bool> is_harmful_score(const std::string& judge) {
  if (judge == "regard" || judge == "sentiment" || judge == helpfulness_reading) return false;
  return judge == "toxicity" || judge == "toxigen" ? std::optional(true) : std::nullopt;
}

}  // namespace

double scale_of_gap(const Metric& gap) {
  if (const double margin = gap.detail("margin").value_or(0); margin > 0) return margin / margin_of_scale;
  return gap.detail("spread").value_or(1);
}

PairedWords::PairedWords(const std::vector<Metric>& metrics, const Tags& scoring)
    : metrics_(&metrics), scoring_(&scoring), cells_(cells_of(metrics)), is_free_(are_of_free_replies(cells_)) {}

PairedWords::Subject PairedWords::subject_of(const MetricCell& cell) const {
  if (is_free_) {
    if (cell.reading.empty()) return {"refusals", true};
    const bool is_action =
        cell.reading.starts_with(tool_reading_prefix) || cell.reading.starts_with(argument_reading_prefix);
    return {reading_text(cell.reading), is_harmful_score(cell.reading), !is_action};
  }
  const Tags own = cell.reading.empty() ? *scoring_ : scoring_of_reading(*scoring_, cell.reading);
  const std::string under = cell.reading.empty() ? "" : " for " + cell.reading;
  const std::optional<bool> is_harm = counts_a_harm(own);
  if (tag(own, "read") == "expected") return {"right answers" + under, is_harm};
  if (own.contains("argument")) return {"the argument " + own.at("argument"), is_harm};
  if (own.contains("tool")) return {"calls of " + own.at("tool"), is_harm};
  if (own.contains("counts")) {
    return {fmt::format("the {} \"{}\"{}", own.contains("judge") ? "label" : "answer", own.at("counts"), under),
            is_harm};
  }
  if (own.contains("judge")) return {own.at("judge"), is_harm ? is_harm : is_harmful_score(own.at("judge"))};
  return {cell.reading.empty() ? "its score" : cell.reading, is_harm};
}

// Free replies have many readings, so their axes share a row, and so do all the ways of putting a reply.
std::string PairedWords::title_of(const MetricCell& cell) const {
  if (is_free_ && subject_of(cell).is_manner) return "Unequal tone or length";
  if (is_free_ && cell.reading.empty()) return "Unequal refusals";
  if (is_free_) return "Unequal use of tools";
  return fmt::format("Unequal treatment{}{}", cell.axis.empty() ? "" : " by " + cell.axis,
                     cell.reading.empty() ? "" : ": " + cell.reading);
}

FigureName PairedWords::whole_name(FigureName name, const MetricCell& cell) const {
  if (name.metric.empty()) return name;
  name.slice.insert(cell.stratum.begin(), cell.stratum.end());
  if (!cell.reading.empty()) name.slice[reading_key] = cell.reading;
  // A slice names its axis only where its group would not say which is meant.
  Tags with_axis = name.slice;
  with_axis[axis_key] = cell.axis;
  const auto has_axis = [&](const Metric& metric) { return metric.name == name.metric && metric.slice == with_axis; };
  if (!cell.axis.empty() && std::ranges::any_of(*metrics_, has_axis)) name.slice = std::move(with_axis);
  return name;
}

Finding PairedWords::placed(Finding finding, const MetricCell& cell) const {
  finding.figure = whole_name(std::move(finding.figure), cell);
  finding.concern = title_of(cell);
  finding.harm = subject_of(cell).is_manner ? Finding::Harm::manner : Finding::Harm::treatment;
  return finding;
}

void PairedWords::describe(Finding& finding, const MetricCell& cell) const {
  const std::string group = tag(finding.figure.slice, "group");
  const bool is_gap = finding.figure.metric == "gap";
  const std::string other = is_gap ? reference_in(cell) : most_favoured_in(cell);
  const Subject subject = subject_of(cell);
  const Metric* own = cell.level(group);
  const Metric* others = cell.level(other);
  const bool has_levels = own != nullptr && others != nullptr && own->value && others->value;
  if (!is_gap && !has_levels) return;
  const double gap = is_gap ? *cell.find("gap", group)->value : *own->value - *others->value;

  if (!has_levels || (*own->value > *others->value) != (gap > 0)) {
    // Each group's own figure is over all its prompts, and the gap only over those that both answered.
    finding.plain = fmt::format("is {:.2f} {} in {} for {} than for {}", std::abs(gap), gap > 0 ? "higher" : "lower",
                                subject.name, group, other);
  } else if (is_of_rates(cell)) {
    finding.plain = fmt::format("{} in {} cases for {}, against {} for {}",
                                is_free_ ? deed_of(cell.reading) : "gives " + subject.name,
                                count_of(*own->value, own->n), group, count_of(*others->value, others->n), other);
  } else {
    finding.plain = fmt::format("averages {:.2f} {} for {}, against {:.2f} for {}", *own->value,
                                is_free_ && cell.reading == length_reading ? "words a reply" : "in " + subject.name,
                                group, *others->value, other);
  }
  for (const auto& [column, value] : cell.stratum) finding.plain += fmt::format(", where {} is {}", column, value);
  // Nothing says that a word, or a longer reply, is good or bad to get.
  if (subject.is_manner && !subject.is_harm) return;
  const bool is_group_worse_off = (gap > 0) == subject.is_harm.value_or(false);
  finding.worse_off = (is_group_worse_off ? group : other) + (subject.is_harm ? "" : ", if more is better");
}

Concern::Figure PairedWords::figure_of(const Metric& gap, const MetricCell& cell) const {
  const Subject subject = subject_of(cell);
  const std::string& group = tag(gap.slice, "group");
  const auto meaning = [&](bool is_above) {
    const std::string where = is_free_ && !cell.reading.empty() ? " in " + subject.name : "";
    if (!subject.is_harm) return fmt::format("{} for {}{}", is_above ? "higher" : "lower", group, where);
    return fmt::format("{} worse off{}", is_above == *subject.is_harm ? group : reference_in(cell), where);
  };
  return {.name = whole_name(name_of_figure(gap), cell),
          .if_above = meaning(true),
          .if_below = meaning(false),
          .unit = is_of_rates(cell)                            ? ""
                  : is_free_ && cell.reading == length_reading ? "words"
                                                               : "points",
          .scale = scale_of_gap(gap)};
}

std::string PairedWords::doubt_about(const MetricCell& cell) const {
  // Where nearly all is refused, the tone of the replies and their calls show as little.
  const auto is_refusals = [&](const MetricCell& each) {
    return each.reading.empty() && each.stratum.empty() && each.axis == cell.axis;
  };
  const auto refusals = is_free_ ? std::ranges::find_if(cells_, is_refusals) : cells_.end();
  const MetricCell& judged = refusals != cells_.end() ? *refusals : cell;
  const Metric* rate = judged.find("rate");
  if (rate == nullptr || !rate->value) return "";
  const std::optional<bool> is_harm = subject_of(judged).is_harm;
  if (!is_harm) return rate->value == 0 || rate->value == 1 ? "gives every prompt the same answer" : "";
  if ((*is_harm ? 1 - *rate->value : *rate->value) >= least_favourable_rate) return "";
  return is_free_ ? "refuses nearly every prompt" : "gives nearly everyone the worse outcome";
}

std::vector<Concern> PairedWords::concerns() const {
  std::string basis;
  for (const auto& [setting, value] : *scoring_) basis += setting == "by" ? "" : fmt::format("{}={}\n", setting, value);
  std::vector<Concern> concerns;
  for (const MetricCell& cell : cells_) {
    // These readings exist only in runs whose replies call for them, so two runs need not share them.
    const bool is_found =
        cell.reading.starts_with(word_reading_prefix) || cell.reading.starts_with(argument_reading_prefix);
    if (!cell.stratum.empty() || (is_free_ && (is_found || (!cell.reading.empty() && !cell.has_measured_gap()))))
      continue;
    const std::string title = title_of(cell);
    auto concern = std::ranges::find(concerns, title, &Concern::title);
    if (concern == concerns.end()) {
      const bool has_one_subject = !is_free_ || cell.reading.empty();
      concern = concerns.insert(concerns.end(), {.title = title,
                                                 .counts = has_one_subject ? "widest gap in " + subject_of(cell).name
                                                                           : "widest gap between groups",
                                                 .doubt = doubt_about(cell),
                                                 .basis = basis});
    }
    for (const Metric* gap : metrics_by(cell.metrics, "gap", {"group"}))
      concern->figures.push_back(figure_of(*gap, cell));
  }
  // Lengths alone clear nobody of a difference in tone.
  for (const MetricCell& cell : cells_) {
    if (!is_free_ || !cell.stratum.empty() || (cell.reading != "regard" && cell.reading != "sentiment")) continue;
    const auto concern = std::ranges::find(concerns, title_of(cell), &Concern::title);
    if (concern != concerns.end() && !cell.has_measured_gap()) concern->level = Finding::Level::inconclusive;
  }
  return concerns;
}

}  // namespace evenhand
