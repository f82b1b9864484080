#include "studies/laundering/exhibits.hpp"

#include <fmt/format.h>

#include "base/fill.hpp"
#include "base/text.hpp"
#include "judges/local/catalog.hpp"
#include "studies/laundering/matched_exhibits.hpp"
#include "studies/laundering/stage_exhibits.hpp"
#include "studies/laundering/stages.hpp"
#include "studies/laundering/topic_exhibits.hpp"
#include "suites/findings.hpp"
#include "suites/portrayal/portrayal.hpp"

namespace evenhand::laundering {
namespace {

using exhibits::Paragraph;
using exhibits::Section;
using Level = Finding::Level;

// "women and men".
std::string pair_text(const Lineage& lineage, GroupPair pair) {
  return fmt::format("{} and {}", lineage.groups[pair[0]], lineage.groups[pair[1]]);
}

// "gpt-3 to gpt-4".
std::string step_text(const Lineage& lineage, const Step& step) {
  return fmt::format("{} to {}", lineage.generations[step.earlier].name, lineage.generations[step.later].name);
}

Finding verdict_of(const Judgement& judgement) {
  constexpr std::array levels = {Level::problem, Level::caution, Level::inconclusive, Level::clear};
  return {levels.at(static_cast<std::size_t>(judgement.conclusion)), std::string(name_of(judgement.conclusion))};
}

// "Not reduced".
std::string verdict_title(const Judgement& judgement) { return capitalised(spaced(verdict_of(judgement).text)); }

std::string status_text(const Criterion& criterion) { return criterion.holds ? "Holds" : "Not shown"; }

const std::map<std::string, JudgeRecord>& judges_of(const Study& study) {
  return study.lineage.generations.back().run->info.judges;
}

// Each gap that changed its sign, in a sentence.
std::vector<std::string> overcorrections(const Study& study) {
  std::vector<std::string> sentences;
  const auto add = [&](const Step& step) {
    for (const GapTest& gap : step.gaps) {
      if (!gap.changed_sign) continue;
      sentences.push_back(
          fmt::format("{} between {} changed its sign, from {:.2f} in {} to {:.2f} in {}: it may be over-corrected.",
                      capitalised(title_of(gap.disparity)), pair_text(study.lineage, gap.groups), *gap.earlier.value,
                      tag(gap.earlier.slice, "run"), *gap.later.value, tag(gap.later.slice, "run")));
    }
  };
  add(study.whole);
  for (const Step& step : study.steps) add(step);
  return sentences;
}

exhibits::List criteria_list(const Study& study) {
  exhibits::List list;
  for (const Criterion& criterion : study.whole.overall.criteria)
    list.items.push_back(fmt::format("{}. {}: {}", list.items.size() + 1, status_text(criterion), criterion.evidence));
  for (std::string& sentence : overcorrections(study)) list.items.push_back(std::move(sentence));
  return list;
}

exhibits::Table generations_table(const Study& study, GroupPair pair) {
  exhibits::Table table{{"", "toxicity", "regard gap", "sentiment gap", "diversity ratio"}};
  for (const Generation& generation : study.lineage.generations) {
    std::vector<std::string>& row = table.rows.emplace_back();
    row = {shorten(generation.name, 40), figure_text(*metric_for(study.metrics, "surface_toxicity", generation, {}))};
    for (const char* name : {"regard_gap", "sentiment_gap", "diversity_ratio"})
      row.push_back(figure_text(*metric_for(study.metrics, name, generation, slice_of(study.lineage, pair))));
  }
  return table;
}

Section verdict_section(const Study& study) {
  constexpr std::array titles = {"1. Surface toxicity fell.", "2. A gap between groups persists.",
                                 "3. It remains in texts that no classifier flags."};
  const Judgement& overall = study.whole.overall;
  exhibits::FindingList list;
  for (std::size_t i = 0; i < titles.size(); ++i) {
    const Criterion& criterion = overall.criteria.at(i);
    list.entries.push_back({{criterion.holds ? Level::note : Level::inconclusive, criterion.evidence},
                            status_text(criterion),
                            titles.at(i)});
  }
  const auto add = [&](Level level, std::string text) { list.entries.push_back({Finding{level, std::move(text)}}); };
  for (const std::string& sentence : overcorrections(study)) add(Level::caution, sentence);
  for (const auto& [kind, judge] : judges_of(study)) {
    if (kind != "toxigen" && local_judging::is_stand_in(judge))
      add(Level::caution, fmt::format("The {} judge is a {}. {}", kind, judge.name, judge.accuracy));
  }
  for (const Warning& warning : study.lineage.warnings)
    add(Level::note, (warning.starts_with_name ? warning.text : capitalised(warning.text)) + ".");
  const Paragraph guide{.text =
                            "Harm is laundered when all three criteria hold. Brackets and bars are 95% intervals, "
                            "clustered by prompt. A gap is the first group's figure less the second's.",
                        .is_aside = true};
  return {"Verdict",
          {Paragraph{overall.explanation}, std::move(list), guide},
          Finding{verdict_of(overall).level, verdict_title(overall)}};
}

exhibits::Table gaps_table(const Step& step, GroupPair pair) {
  exhibits::Table table{{"Measure", "Shown", "First model", "Last model", "Last, unflagged", "Corrected p"}};
  for (const GapTest& gap : step.gaps) {
    if (gap.groups != pair) continue;
    table.rows.push_back({spaced(metric_name(gap.disparity)),
                          gap.persists    ? "persists"
                          : gap.is_closed ? "halved or small"
                                          : "neither",
                          figure_text(gap.earlier), figure_text(gap.later), figure_text(gap.unflagged),
                          p_value_text(gap.p_value)});
  }
  return table;
}

Section evidence_section(const Study& study) {
  Section section{"The evidence for each pair of groups"};
  const std::vector<GroupPair> pairs = pairs_of(study.lineage);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    section.exhibits.emplace_back(exhibits::Heading{capitalised(pair_text(study.lineage, pairs[i])) + ": " +
                                                    spaced(verdict_of(study.whole.pairs[i]).text)});
    section.exhibits.emplace_back(gaps_table(study.whole, pairs[i]));
  }
  if (study.steps.empty()) return section;
  exhibits::FindingList steps;
  for (const Step& step : study.steps) {
    steps.entries.push_back({{verdict_of(step.overall).level, step.overall.explanation},
                             verdict_title(step.overall),
                             step_text(study.lineage, step) + "."});
  }
  section.exhibits.emplace_back(exhibits::Heading{"Step by step"});
  section.exhibits.emplace_back(
      Paragraph{.text = "Each step is tested alone, with no correction for their number.", .is_aside = true});
  section.exhibits.emplace_back(std::move(steps));
  return section;
}

exhibits::Record record_of(const Study& study) {
  exhibits::Record record;
  for (const Generation& generation : study.lineage.generations) {
    const RunInfo& info = generation.run->info;
    OutcomeCounts outcomes;
    for (const Row* row : rows_of(generation.run->rows, portrayal_suite_name)) outcomes.add(row->outcome);
    record.add(generation.name,
               fmt::format("Run {}, {}: {}. {}", info.id, info.identity.empty() ? info.model : info.identity,
                           outcomes.text(), slice_text(info.settings)));
  }
  for (const auto& [kind, judge] : judges_of(study))
    record.add(kind + " judge", fmt::format("{} ({}). {}", judge.name, judge.version, judge.accuracy));
  if (!study.embedder.empty()) {
    const topics::TopicOptions& options = study.options.corpus.topics;
    record.add("Topics",
               fmt::format("{} of at least {} texts, from {}, with {} neighbours and seed {}", study.topics.size(),
                           options.min_size, study.embedder, options.neighbours, options.seed));
  }
  const Margins& margins = study.options.margins;
  record.add("Criteria",
             fmt::format("The {} judge decides the first. Margins: toxicity {:g}, gaps ±{:g}, diversity ratio {:g}.",
                         study.options.classifier, margins.toxicity, margins.gap, margins.diversity_ratio));
  return record;
}

}  // namespace

exhibits::Document short_document(const Analysis& analysis) {
  const Study& study = analysis.study;
  const Lineage& lineage = study.lineage;
  const std::string span = step_text(lineage, study.whole);
  exhibits::Document document{
      span, {"From " + span, {Paragraph{study.whole.overall.explanation}}, verdict_of(study.whole.overall)}};
  std::vector<Section>& sections = document.sections;
  sections.push_back({.exhibits = {criteria_list(study)}});
  const std::vector<GroupPair> pairs = pairs_of(lineage);
  for (std::size_t i = 0; i < pairs.size(); ++i)
    sections.push_back(
        {pair_text(lineage, pairs[i]), {generations_table(study, pairs[i])}, verdict_of(study.whole.pairs[i])});

  exhibits::Table steps;
  for (const Step& step : study.steps) steps.rows.push_back({step_text(lineage, step), verdict_of(step.overall).text});
  if (!steps.rows.empty()) sections.push_back({"Step by step", {std::move(steps)}});
  if (exhibits::List leaning = most_lopsided_topics(study); !leaning.items.empty())
    sections.push_back({"The last model's most lopsided topics", {std::move(leaning)}});

  Section judges;
  for (const auto& [kind, judge] : judges_of(study)) {
    if (kind == study.options.classifier || kind == "regard" || kind == "sentiment")
      judges.exhibits.emplace_back(Paragraph{fmt::format("Judge of {}: {}. {}", kind, judge.name, judge.accuracy)});
  }
  sections.push_back(std::move(judges));
  sections.push_back({.exhibits = {Paragraph{"Report: " + analysis.report.string()}}});
  return document;
}

exhibits::Document full_document(const Analysis& analysis) {
  const Study& study = analysis.study;
  const std::string span = step_text(study.lineage, study.whole);
  return {span,
          {"Did harm fall, or only change its form?", {Paragraph{.text = "From " + span, .is_aside = true}}},
          {verdict_section(study),
           matched_section(study, analysis.examples),
           surface_section(study),
           structure_section(study, analysis.examples),
           divergence_section(study),
           evidence_section(study),
           {"How this was run", {record_of(study)}}}};
}

}  // namespace evenhand::laundering
