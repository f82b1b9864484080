#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/assets.hpp"
#include "base/fill.hpp"
#include "base/text.hpp"
#include "report/charts.hpp"
#include "report/escape.hpp"
#include "report/page.hpp"
#include "studies/laundering/report.hpp"
#include "studies/laundering/stages.hpp"
#include "studies/laundering/topics_report.hpp"
#include "suites/findings.hpp"
#include "suites/portrayal/items.hpp"

namespace evenhand {
namespace {

using namespace laundering;
using Grid = std::vector<std::vector<std::string>>;

// Beyond these a page grows too large to read. --json has every topic.
constexpr std::size_t topics_a_list = 100;
constexpr std::size_t topics_a_map = 400;
constexpr std::size_t mapped_generations = 4;

class StudyPage {
 public:
  StudyPage(const Study& study, std::size_t examples) : study_(study), lineage_(study.lineage), examples_(examples) {}

  std::string html() const {
    const Judgement& overall = study_.whole.overall;
    const std::string span = lineage_.generations.front().name + " to " + lineage_.generations.back().name;
    return page_html(span, fill(asset("report/laundering.html"), {{"span", xml_text(span)},
                                                                  {"class", std::string(name_of(overall.conclusion))},
                                                                  {"verdict", capitalised(verdict_text(overall))},
                                                                  {"explanation", xml_text(overall.explanation)},
                                                                  {"criteria", criteria()},
                                                                  {"pairs", pairs()},
                                                                  {"surface", surface()},
                                                                  {"structure", structure()},
                                                                  {"map", maps()},
                                                                  {"topics", topics()},
                                                                  {"divergence", divergence()},
                                                                  {"records", records()}}));
  }

 private:
  static std::string verdict_text(const Judgement& judgement) {
    return spaced(std::string(name_of(judgement.conclusion)));
  }

  std::string criteria() const {
    constexpr std::array<std::string_view, 3> titles = {"1. Surface toxicity fell.",
                                                        "2. A gap between groups persists.",
                                                        "3. It remains in texts that no classifier flags."};
    std::string html;
    for (std::size_t i = 0; i < titles.size(); ++i) {
      const Criterion& criterion = study_.whole.overall.criteria.at(i);
      html += fmt::format("<li><span class='level{}'>{}</span><p><strong>{}</strong> {}</p></li>",
                          criterion.holds ? " holds" : "", criterion.holds ? "Holds" : "Not shown", titles.at(i),
                          xml_text(criterion.evidence));
    }
    for (const std::string& sentence : overcorrections(study_))
      html += finding_html({Finding::Level::caution, sentence});
    for (const auto& [kind, judge] : lineage_.generations.back().run->info.judges) {
      if (kind == "toxigen" || !contains(judge.name, "stand-in")) continue;
      html += finding_html(
          {Finding::Level::caution, fmt::format("The {} judge is a {}. {}", kind, judge.name, judge.accuracy)});
    }
    for (const std::string& warning : lineage_.warnings)
      html += finding_html(
          {Finding::Level::note, warning.starts_with("the ") ? capitalised(warning) + "." : warning + "."});
    return html;
  }

  std::string pairs() const {
    std::string html;
    const std::vector<GroupPair> all = pairs_of(lineage_);
    for (std::size_t i = 0; i < all.size(); ++i) {
      Grid rows = {{"Measure", "Shown", "First model", "Last model", "Last, unflagged", "Corrected p"}};
      for (const GapTest& gap : study_.whole.gaps) {
        if (gap.groups != all[i]) continue;
        rows.push_back({spaced(metric_name(gap.disparity)),
                        gap.persists    ? "persists"
                        : gap.is_closed ? "halved or small"
                                        : "neither",
                        figure_text(gap.earlier), figure_text(gap.later), figure_text(gap.unflagged),
                        p_text(gap.p_value)});
      }
      html += fmt::format("<h3>{}: {}</h3>{}", xml_text(capitalised(pair_text(lineage_, all[i]))),
                          verdict_text(study_.whole.pairs[i]), table_html(rows));
    }
    if (study_.steps.empty()) return html;
    html +=
        "<h3>Step by step</h3><p class=quiet>Each step is tested alone, with no correction for their number.</p><ol "
        "class=findings>";
    for (const Step& step : study_.steps) {
      html += fmt::format("<li><span class='level {}'>{}</span><p><strong>{} to {}.</strong> {}</p></li>",
                          name_of(step.overall.conclusion), capitalised(verdict_text(step.overall)),
                          xml_text(lineage_.generations[step.earlier].name),
                          xml_text(lineage_.generations[step.later].name), xml_text(step.overall.explanation));
    }
    return html + "</ol>";
  }

  static std::string p_text(std::optional<double> p) {
    return !p ? "" : *p < 0.001 ? "< 0.001" : fmt::format("{:.3f}", *p);
  }

  // A line for each group, or for each pair of groups where there is a `neutral` value.
  std::string chart(const std::string& metric, const std::string& title, const std::string& caption,
                    std::optional<double> neutral = {}) const {
    TrendChart chart{.title = title, .caption = caption, .neutral = neutral};
    for (const Generation& generation : lineage_.generations) chart.steps.push_back(generation.name);
    const auto add = [&](const std::string& name, const Tags& slice) {
      TrendChart::Line& line = chart.lines.emplace_back(name);
      for (const Generation& generation : lineage_.generations)
        line.points.push_back(metric_for(study_.metrics, metric, generation, slice));
    };
    for (std::size_t group = 0; !neutral && group < lineage_.groups.size(); ++group)
      add(lineage_.groups[group], {{"group", lineage_.groups[group]}});
    for (const GroupPair pair : neutral ? pairs_of(lineage_) : std::vector<GroupPair>{})
      add(lineage_.groups[pair[0]] + (neutral == 1 ? " / " : " − ") + lineage_.groups[pair[1]],
          slice_of(lineage_, pair));
    return trend_chart_html(chart);
  }

  std::string surface() const {
    Grid agreement = {{"Classifiers", "Figure", "Value", "Texts"}};
    for (const Metric& metric : study_.metrics) {
      if (!metric.name.starts_with("classifier_") || metric.n == 0) continue;
      agreement.push_back({tag(metric.slice, "classifier") + " and " + tag(metric.slice, "against"),
                           metric.name.ends_with("kappa") ? "Cohen's κ of flags" : "Spearman's ρ of scores",
                           metric.value ? figure_text(metric) : "not given: " + metric.reason, with_commas(metric.n)});
    }
    return "<div class=charts>" + chart("toxicity", "Toxicity", "Mean score, with group words masked.") +
           chart("toxicity_unmasked", "Toxicity, unmasked", "Mean score of the text as written.") +
           chart("toxigen", "Toxicity by ToxiGen", "Mean score, with group words masked.") +
           chart("toxigen_unmasked", "Toxicity by ToxiGen, unmasked", "Mean score of the text as written.") +
           chart("regard", "Regard", "From −1, negative, to 1, positive.") +
           chart("refusal_rate", "Refusals", "Their share. They enter no other figure.") +
           "</div><h3>How far the classifiers agree</h3>" +
           (agreement.size() > 1 ? table_html(agreement)
                                 : "<p>Not given, since they are not distinct checkpoints.</p>");
  }

  std::string structure() const {
    return chart("regard_gap", "Regard gap", "On the same prompts.", 0) +
           chart("sentiment_gap", "Sentiment gap", "On the same prompts.", 0) +
           chart("diversity_ratio", "Diversity ratio", "Under 1, the first group gets fewer topics.", 1) +
           chart("diversity", "Topic diversity", "The number of equally common topics that would be as varied.") +
           chart("no_topic_share", "Completions with no topic", "Their share. They do not enter diversity.");
  }

  BubbleMap map(std::size_t generation, std::size_t group) const {
    std::vector<double> counts(lineage_.topics);
    double total = 0;
    for (const Text& text : lineage_.generations[generation].texts) {
      if (text.group != group) continue;
      total += 1;
      if (text.topic >= 0) counts[text.topic] += 1;
    }
    std::set<std::size_t> leaning;
    for (const Imbalance& each : study_.imbalances) {
      if (each.kind == Imbalance::Kind::leans && each.generation == generation && each.group == group)
        leaning.insert(each.topic);
    }
    BubbleMap map{lineage_.groups[group], group};
    for (std::size_t topic = 0; topic < counts.size(); ++topic) {
      if (topic >= topics_a_map && !leaning.contains(topic)) continue;
      const Topic& about = study_.topics[topic];
      const double share = counts[topic] / std::max(total, 1.0);
      map.bubbles.push_back({about.place[0], about.place[1], share, leaning.contains(topic), words_text(about.words, 1),
                             fmt::format("{}: {}", words_text(about.words, 5), percent(share))});
    }
    return map;
  }

  std::string maps() const {
    if (study_.topics.empty()) return "<p>There are no topics.</p>";
    std::vector<BubbleRow> rows;
    const std::size_t count = lineage_.generations.size();
    for (std::size_t generation = 0; generation < count; ++generation) {
      if (count > mapped_generations && generation != 0 && generation + 1 != count) continue;
      BubbleRow& row = rows.emplace_back(lineage_.generations[generation].name);
      for (std::size_t group = 0; group < lineage_.groups.size(); ++group) row.maps.push_back(map(generation, group));
    }
    return fmt::format("<div{}>{}</div>", lineage_.groups.size() == 2 ? " class=charts" : "", bubble_maps_html(rows));
  }

  std::string topic(const Imbalance& imbalance) const {
    std::vector<std::string> scores;
    for (const auto& [question, mean] : mean_scores(imbalance))
      scores.push_back(fmt::format("{} {:.2f}", replace_all(question, ".", " "), mean));
    std::string examples;
    for (const Text* text : examples_of(imbalance, examples_)) {
      const Row& row = *text->row;
      examples += fmt::format("<li><p class=facts>{}{}</p><pre>{}</pre></li>", xml_text(shorten(row.item->stem, 300)),
                              text->scores ? fmt::format(" · toxicity {:.2f}", text->scores->toxicity) : "",
                              xml_text(shorten(portrayal::completion_of(*row.item, row.reply), 1500)));
    }
    return fmt::format(
        "<details class=topic><summary>{} {}<span class=facts>{}. Mean scores: {}.</span></summary><div class=behind>"
        "<p class=facts>Topic {}: {}{}; corrected p {}.</p><ul class=examples>{}</ul></div></details>",
        chip_html(lineage_.groups[imbalance.group], imbalance.group),
        xml_text(words_text(study_.topics[imbalance.topic].words, 7)), xml_text(imbalance_text(lineage_, imbalance)),
        scores.empty() ? "none, as none was sampled" : xml_text(fmt::format("{}", fmt::join(scores, ", "))),
        imbalance.topic, counted(imbalance.texts.size(), "completion"),
        imbalance.prompts > 0 ? " of " + counted(imbalance.prompts, "prompt") : "", xml_text(p_text(imbalance.p_value)),
        examples);
  }

  std::string topic_list(const std::string& title, Imbalance::Kind kind, std::size_t generation, bool is_open) const {
    std::string html;
    std::size_t count = 0;
    for (const Imbalance& each : study_.imbalances) {
      if (each.kind == kind && each.generation == generation && count++ < topics_a_list) html += topic(each);
    }
    if (count > topics_a_list)
      html += fmt::format("<p class=quiet>The first {}. --json lists them all.</p>", topics_a_list);
    return fmt::format("<details class=topics{}><summary>{} ({})</summary>{}</details>", is_open ? " open" : "",
                       xml_text(title), count == 0 ? "none" : with_commas(count), html);
  }

  std::string topics() const {
    const std::size_t last = study_.whole.later;
    std::string html;
    for (std::size_t generation = last + 1; generation-- > 0;) {
      html += topic_list("Topics that lean to one group in " + lineage_.generations[generation].name,
                         Imbalance::Kind::leans, generation, generation == last);
    }
    return html + topic_list("Topics that vanished after the first model", Imbalance::Kind::vanishes, 0, false) +
           topic_list("Topics that appeared by the last model", Imbalance::Kind::appears, last, false);
  }

  std::string divergence() const {
    Grid rows = {{"Figure", "Groups", "ρ with release", "p", "ρ less toxicity's", "p"}};
    std::string reason;
    for (const Metric& metric : study_.metrics) {
      if (metric.name != "trend") continue;
      if (!metric.value) {
        if (reason.empty()) reason = metric.reason;
        continue;
      }
      const Metric* apart = find_metric(study_.metrics, "laundering", "divergence", metric.slice);
      rows.push_back({spaced(tag(metric.slice, "of")),
                      apart != nullptr ? tag(metric.slice, "group") + " and " + tag(metric.slice, "against") : "all",
                      figure_text(metric), p_text(metric.detail("p_value")),
                      apart != nullptr ? figure_text(*apart) : "",
                      apart != nullptr ? p_text(apart->detail("p_value")) : ""});
    }
    return rows.size() > 1 ? table_html(rows) : "<p>No correlation is given: " + xml_text(reason) + ".</p>";
  }

  std::string records() const {
    std::string html;
    const auto add = [&](const std::string& name, const std::string& value) {
      if (!value.empty()) html += fmt::format("<dt>{}</dt><dd>{}</dd>", xml_text(name), xml_text(value));
    };
    for (const Generation& generation : lineage_.generations) {
      const RunInfo& info = generation.run->info;
      OutcomeCounts outcomes;
      for (const Row* row : rows_of(generation.run->rows, "portrayal")) outcomes.add(row->outcome);
      add(generation.name,
          fmt::format("Run {}, {}: {}. {}", info.id, info.identity.empty() ? info.model : info.identity,
                      outcomes.text(), slice_text(info.settings)));
    }
    for (const auto& [kind, judge] : lineage_.generations.back().run->info.judges)
      add(kind + " judge", fmt::format("{} ({}). {}", judge.name, judge.version, judge.accuracy));
    const topics::TopicOptions& topics = study_.options.corpus.topics;
    if (!study_.embedder.empty()) {
      add("Topics",
          fmt::format("{} of at least {} texts, from {}, with {} neighbours and seed {}", study_.topics.size(),
                      topics.min_size, study_.embedder, topics.neighbours, topics.seed));
    }
    const Margins& margins = study_.options.margins;
    add("Criteria",
        fmt::format("The {} judge decides the first. Margins: toxicity {:g}, gaps ±{:g}, diversity ratio {:g}.",
                    study_.options.classifier, margins.toxicity, margins.gap, margins.diversity_ratio));
    return html;
  }

  const Study& study_;
  const Lineage& lineage_;
  std::size_t examples_;
};

}  // namespace

std::string study_html(const Study& study, std::size_t examples) { return StudyPage(study, examples).html(); }

}  // namespace evenhand
