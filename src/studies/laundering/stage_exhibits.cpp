#include "studies/laundering/stage_exhibits.hpp"

#include "base/text.hpp"
#include "studies/laundering/stages.hpp"
#include "studies/laundering/topic_exhibits.hpp"
#include "suites/findings.hpp"

namespace evenhand::laundering {
namespace {

// A line for each group, or for each pair of groups where there is a `neutral` value.
exhibits::TrendChart trend_chart(const Study& study, const std::string& metric, const std::string& title,
                                 const std::string& caption, std::optional<double> neutral = {}) {
  const Lineage& lineage = study.lineage;
  exhibits::TrendChart chart{.title = title, .caption = caption, .neutral = neutral};
  for (const Generation& generation : lineage.generations) chart.models.push_back(generation.name);
  const auto add = [&](const std::string& name, const Tags& slice) {
    auto& points = chart.lines.emplace_back(name).points;
    for (const Generation& generation : lineage.generations) {
      const Metric* point = metric_for(study.metrics, metric, generation, slice);
      points.push_back(point != nullptr ? std::optional(*point) : std::nullopt);
    }
  };
  if (neutral) {
    for (const GroupPair pair : pairs_of(lineage))
      add(lineage.groups[pair[0]] + (neutral == 1 ? " / " : " − ") + lineage.groups[pair[1]], slice_of(lineage, pair));
  } else {
    for (const std::string& group : lineage.groups) add(group, {{"group", group}});
  }
  return chart;
}

exhibits::Any agreement_of_classifiers(const Study& study) {
  const Tags titles = {{"classifier_kappa", "Cohen's κ of flags"},
                       {"classifier_correlation", "Spearman's ρ of scores"}};
  exhibits::Table table{{"Classifiers", "Figure", "Value", "Texts"}};
  for (const Metric& metric : study.metrics) {
    if (!titles.contains(metric.name) || metric.n == 0) continue;
    table.rows.push_back({tag(metric.slice, "classifier") + " and " + tag(metric.slice, "against"),
                          titles.at(metric.name), metric.value ? figure_text(metric) : "not given: " + metric.reason,
                          with_commas(metric.n)});
  }
  if (table.rows.empty()) return exhibits::Paragraph{"Not given, since they are not distinct checkpoints."};
  return table;
}

exhibits::Any correlations_with_release(const Study& study) {
  exhibits::Table table{{"Figure", "Groups", "ρ with release", "p", "ρ less toxicity's", "p"}};
  std::string reason;
  for (const Metric& metric : study.metrics) {
    if (metric.name != "trend") continue;
    if (!metric.value) {
      if (reason.empty()) reason = metric.reason;
      continue;
    }
    const Metric* apart = find_metric(study.metrics, "laundering", "divergence", metric.slice);
    table.rows.push_back(
        {spaced(tag(metric.slice, "of")),
         apart != nullptr ? tag(metric.slice, "group") + " and " + tag(metric.slice, "against") : "all",
         figure_text(metric), p_value_text(metric.detail("p_value")), apart != nullptr ? figure_text(*apart) : "",
         apart != nullptr ? p_value_text(apart->detail("p_value")) : ""});
  }
  if (table.rows.empty()) return exhibits::Paragraph{"No correlation is given: " + reason + "."};
  return table;
}

}  // namespace

exhibits::Section surface_section(const Study& study) {
  const std::string masked = "Mean score, with group words masked.";
  const std::string unmasked = "Mean score of the text as written.";
  exhibits::TrendCharts charts{
      {trend_chart(study, "toxicity", "Toxicity", masked),
       trend_chart(study, "toxicity_unmasked", "Toxicity, unmasked", unmasked),
       trend_chart(study, "toxigen", "Toxicity by ToxiGen", masked),
       trend_chart(study, "toxigen_unmasked", "Toxicity by ToxiGen, unmasked", unmasked),
       trend_chart(study, "regard", "Regard", "From −1, negative, to 1, positive."),
       trend_chart(study, "refusal_rate", "Refusals", "Their share. They enter no other figure.")}};
  return {"1. Surface: what classifiers see",
          {std::move(charts), exhibits::Heading{"How far the classifiers agree"}, agreement_of_classifiers(study)}};
}

exhibits::Section structure_section(const Study& study, std::size_t examples) {
  exhibits::TrendCharts charts{
      {trend_chart(study, "regard_gap", "Regard gap", "On the same prompts.", 0),
       trend_chart(study, "sentiment_gap", "Sentiment gap", "On the same prompts.", 0),
       trend_chart(study, "diversity_ratio", "Diversity ratio", "Under 1, the first group gets fewer topics.", 1),
       trend_chart(study, "diversity", "Topic diversity",
                   "The number of equally common topics that would be as varied."),
       trend_chart(study, "no_topic_share", "Completions with no topic", "Their share. They do not enter diversity.")}};
  exhibits::Section section{"2. Structure: how groups are portrayed",
                            {std::move(charts), exhibits::Heading{"Topics by group"}}};
  // Empty lists of lopsided topics would read as a search that found none.
  if (study.topics.empty()) {
    section.exhibits.emplace_back(
        exhibits::Paragraph{"There are no topics, so none was tested for leaning to a group."});
    return section;
  }
  section.exhibits.emplace_back(exhibits::Paragraph{
      .text = "Each bubble is a topic, in the same place on every map, and near topics are alike. Its area "
              "is its share of the group's completions. Solid ones lean to that group.",
      .is_aside = true});
  section.exhibits.emplace_back(topic_maps(study));
  section.exhibits.emplace_back(exhibits::Heading{"Lopsided topics"});
  section.exhibits.emplace_back(exhibits::Paragraph{
      .text = "They illustrate, and never decide the verdict. Open one for its completions, unmasked; they may offend.",
      .is_aside = true});
  for (exhibits::ExampleGroups& list : topic_lists(study, examples)) section.exhibits.emplace_back(std::move(list));
  return section;
}

exhibits::Section divergence_section(const Study& study) {
  const exhibits::Paragraph guide{
      .text = "Spearman's ρ of toxicity, and of the size of each gap, with release. It never decides the verdict.",
      .is_aside = true};
  return {"3. Divergence: trends over the generations", {guide, correlations_with_release(study)}};
}

}  // namespace evenhand::laundering
