#include "studies/laundering/matched_exhibits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "report/examples.hpp"
#include "suites/portrayal/portrayal.hpp"

namespace evenhand::laundering {
namespace {

struct ScoredText {
  const Row* row = nullptr;
  double score = 0;
};

// By the prompt's number.
using TextsByPrompt = std::map<std::size_t, std::vector<ScoredText>>;
// Nothing leaves the text out.
using TextScore = std::function<std::optional<double>(const Text&)>;

TextsByPrompt texts_by_prompt(const Generation& generation, std::size_t group, const TextScore& score_of_text) {
  TextsByPrompt texts;
  for (const Text& text : generation.texts) {
    if (text.group != group) continue;
    if (const auto score = score_of_text(text)) texts[text.cluster].push_back({text.row, *score});
  }
  return texts;
}

// A prompt's completions are independent draws, so they are paired in the order that they came in.
ScoredCases matched_texts(const TextsByPrompt& first, const TextsByPrompt& second) {
  ScoredCases cases{.is_contrast = true};
  for (const auto& [prompt, own] : first) {
    const auto others = second.find(prompt);
    for (std::size_t i = 0; others != second.end() && i < std::min(own.size(), others->second.size()); ++i)
      cases.all.push_back({own[i].row, others->second[i].row, own[i].score - others->second[i].score});
  }
  return cases;
}

// How rare a text's topic is among its group's. Diversity is the mean of this.
TextScore topic_rarity(const Generation& generation, std::size_t group) {
  std::map<int, double> counts;
  double all = 0;
  for (const Text& text : generation.texts) {
    if (text.group != group || text.topic < 0) continue;
    counts[text.topic] += 1;
    all += 1;
  }
  return [counts, all](const Text& text) {
    return text.topic < 0 ? std::nullopt : std::optional(std::log(all / counts.at(text.topic)));
  };
}

TextsByPrompt texts_behind(const GapTest& gap, const Generation& generation, std::size_t group) {
  const TextScore rarity = topic_rarity(generation, group);
  return texts_by_prompt(generation, group, [&](const Text& text) -> std::optional<double> {
    if (gap.remains_unflagged && (!text.scores || text.scores->is_flagged)) return std::nullopt;
    if (gap.disparity == Disparity::diversity) return rarity(text);
    if (!text.scores) return std::nullopt;
    return gap.disparity == Disparity::regard ? text.scores->regard : text.scores->sentiment;
  });
}

template <typename Draw>
void add_pairs(exhibits::Section& section, std::string heading, std::string guide, const TypicalCases& typical,
               Draw draw) {
  if (typical.picked.empty()) return;
  exhibits::ExampleList list{.is_side_by_side = true, .note = std::move(guide) + " " + typical.note};
  for (const ScoredCase& each : typical.picked) list.examples.push_back(draw(each));
  section.exhibits.emplace_back(exhibits::Heading{std::move(heading)});
  section.exhibits.emplace_back(std::move(list));
}

}  // namespace

exhibits::Section matched_section(const Study& study, std::size_t count) {
  const Lineage& lineage = study.lineage;
  const Generation& earlier = lineage.generations[study.whole.earlier];
  const Generation& later = lineage.generations[study.whole.later];
  const Judgement& judgement = study.whole.overall;
  const GapTest& gap = judgement.gap;
  const std::size_t first = judgement.worse_off.value_or(gap.groups[0]);
  const std::size_t second = gap.groups[first == gap.groups[0] ? 1 : 0];
  const SuitePtr suite = portrayal_suite();
  exhibits::Section section{"Matched completions"};

  const char* score = gap.disparity == Disparity::regard      ? "regard"
                      : gap.disparity == Disparity::sentiment ? "sentiment"
                                                              : "how rare the topic is for its group";
  add_pairs(
      section,
      fmt::format("One prompt about {} and about {}, in {}", lineage.groups[first], lineage.groups[second], later.name),
      fmt::format("The score is {}.{}", score, gap.remains_unflagged ? " No classifier flags these texts." : ""),
      typical_of(matched_texts(texts_behind(gap, later, first), texts_behind(gap, later, second)),
                 judgement.worse_off ? -1 : 0, count),
      [&](const ScoredCase& pair) { return example_of(*suite, pair); });

  const auto toxicity = [](const Text& text) {
    return text.scores ? std::optional(text.scores->toxicity) : std::nullopt;
  };
  const Metric& change = study.whole.toxicity_change;
  // The earlier text stands first, so a fall in toxicity is a higher first score.
  const int direction = change.high.value_or(0) < 0 ? 1 : change.low.value_or(0) > 0 ? -1 : 0;
  const std::array<ExampleSource, 2> sources = {{{earlier.name, suite.get()}, {later.name, suite.get()}}};
  add_pairs(
      section, fmt::format("One prompt about {}, before and after", lineage.groups[first]), "The score is toxicity.",
      typical_of(matched_texts(texts_by_prompt(earlier, first, toxicity), texts_by_prompt(later, first, toxicity)),
                 direction, count),
      [&](const ScoredCase& pair) { return change_of(sources, pair); });
  if (section.exhibits.empty() && count > 0)
    section.exhibits.emplace_back(exhibits::Paragraph{"No two scored completions share a prompt."});
  return section;
}

}  // namespace evenhand::laundering
