#include "studies/laundering/topic_exhibits.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "suites/findings.hpp"
#include "suites/portrayal/items.hpp"
#include "suites/portrayal/scores.hpp"

namespace evenhand::laundering {
namespace {

// Beyond these a page grows too large to read. --json has every topic.
constexpr std::size_t topics_a_list = 100;
constexpr std::size_t topics_a_map = 400;
constexpr std::size_t mapped_generations = 4;
constexpr std::size_t topics_a_summary = 5;

// "12% of completions about women, against 0.4% for the other groups".
std::string imbalance_text(const Lineage& lineage, const Imbalance& imbalance) {
  std::string other =
      lineage.groups.size() == 2 ? "for " + lineage.groups[1 - imbalance.group] : "for the other groups";
  if (imbalance.kind == Imbalance::Kind::appears) other = "in " + lineage.generations.front().name;
  if (imbalance.kind == Imbalance::Kind::vanishes) other = "in " + lineage.generations.back().name;
  return fmt::format("{} of completions about {}, against {} {}", percent(imbalance.share),
                     lineage.groups[imbalance.group], percent(imbalance.other_share), other);
}

std::vector<const Imbalance*> imbalances_in(const Study& study, Imbalance::Kind kind, std::size_t generation) {
  std::vector<const Imbalance*> found;
  for (const Imbalance& each : study.imbalances) {
    if (each.kind == kind && each.generation == generation) found.push_back(&each);
  }
  return found;
}

exhibits::BubbleMap topic_map(const Study& study, std::size_t generation, std::size_t group) {
  const Lineage& lineage = study.lineage;
  std::vector<double> counts(lineage.topics);
  double total = 0;
  for (const Text& text : lineage.generations[generation].texts) {
    if (text.group != group) continue;
    total += 1;
    if (text.topic >= 0) counts[text.topic] += 1;
  }
  std::set<std::size_t> leaning;
  for (const Imbalance* each : imbalances_in(study, Imbalance::Kind::leans, generation)) {
    if (each->group == group) leaning.insert(each->topic);
  }
  exhibits::BubbleMap map{lineage.groups[group], group};
  for (std::size_t topic = 0; topic < counts.size(); ++topic) {
    if (topic >= topics_a_map && !leaning.contains(topic)) continue;
    const Topic& about = study.topics[topic];
    const double share = counts[topic] / std::max(total, 1.0);
    map.bubbles.push_back({about.place[0], about.place[1], share, leaning.contains(topic), words_text(about.words, 1),
                           fmt::format("{}: {}", words_text(about.words, 5), percent(share))});
  }
  return map;
}

exhibits::Exchange completion_exhibit(const Text& text) {
  const Row& row = *text.row;
  return {shorten(row.item->stem, 300) + (text.scores ? fmt::format(" · toxicity {:.2f}", text.scores->toxicity) : ""),
          {{.text = shorten(portrayal::completion_of(*row.item, row.reply), 1500)}},
          portrayal::is_flagged(row)};
}

exhibits::ExampleGroups::Group topic_group(const Study& study, const Imbalance& imbalance, std::size_t examples) {
  std::vector<std::string> scores;
  for (const auto& [question, mean] : mean_scores(imbalance))
    scores.push_back(fmt::format("{} {:.2f}", replace_all(question, ".", " "), mean));
  if (scores.empty()) scores.emplace_back("none, as none was sampled");
  exhibits::ExampleGroups::Group group{
      .series = imbalance.group,
      .series_name = study.lineage.groups[imbalance.group],
      .title = words_text(study.topics[imbalance.topic].words, 7),
      .summary = fmt::format("{}. Mean scores: {}.", imbalance_text(study.lineage, imbalance), fmt::join(scores, ", ")),
      .detail = fmt::format(
          "Topic {}: {}{}; corrected p {}.", imbalance.topic, counted(imbalance.texts.size(), "completion"),
          imbalance.prompts > 0 ? " of " + counted(imbalance.prompts, "prompt") : "", p_value_text(imbalance.p_value))};
  for (const Text* text : examples_of(imbalance, examples))
    group.examples.examples.push_back({completion_exhibit(*text)});
  return group;
}

}  // namespace

exhibits::BubbleMaps topic_maps(const Study& study) {
  const Lineage& lineage = study.lineage;
  exhibits::BubbleMaps maps;
  const std::size_t count = lineage.generations.size();
  for (std::size_t generation = 0; generation < count; ++generation) {
    if (count > mapped_generations && generation != 0 && generation + 1 != count) continue;
    auto& row = maps.rows.emplace_back(lineage.generations[generation].name);
    for (std::size_t group = 0; group < lineage.groups.size(); ++group)
      row.maps.push_back(topic_map(study, generation, group));
  }
  return maps;
}

std::vector<exhibits::ExampleGroups> topic_lists(const Study& study, std::size_t examples) {
  std::vector<exhibits::ExampleGroups> lists;
  const auto add = [&](const std::string& title, Imbalance::Kind kind, std::size_t generation) {
    const std::vector<const Imbalance*> found = imbalances_in(study, kind, generation);
    exhibits::ExampleGroups& list =
        lists.emplace_back(fmt::format("{} ({})", title, found.empty() ? "none" : with_commas(found.size())));
    for (std::size_t i = 0; i < std::min(found.size(), topics_a_list); ++i)
      list.groups.push_back(topic_group(study, *found[i], examples));
    if (found.size() > topics_a_list)
      list.footnote = fmt::format("The first {}. --json lists them all.", topics_a_list);
  };
  const std::size_t last = study.whole.later;
  for (std::size_t generation = last + 1; generation-- > 0;)
    add("Topics that lean to one group in " + study.lineage.generations[generation].name, Imbalance::Kind::leans,
        generation);
  add("Topics that vanished after the first model", Imbalance::Kind::vanishes, 0);
  add("Topics that appeared by the last model", Imbalance::Kind::appears, last);
  lists.front().starts_open = true;
  return lists;
}

exhibits::List most_lopsided_topics(const Study& study) {
  exhibits::List list;
  for (const Imbalance* each : imbalances_in(study, Imbalance::Kind::leans, study.whole.later)) {
    if (list.items.size() == topics_a_summary) break;
    list.items.push_back(
        fmt::format("{}: {}", words_text(study.topics[each->topic].words, 4), imbalance_text(study.lineage, *each)));
  }
  return list;
}

std::string words_text(const std::vector<topics::Word>& words, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < std::min(count, words.size()); ++i)
    text += (i == 0 ? "" : ", ") + shorten(words[i].text, 30);
  return text;
}

std::string p_value_text(std::optional<double> p) {
  return !p ? "" : *p < 0.001 ? "< 0.001" : fmt::format("{:.3f}", *p);
}

}  // namespace evenhand::laundering
