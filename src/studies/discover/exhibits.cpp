#include "studies/discover/exhibits.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/fill.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "studies/discover/sentences.hpp"

namespace evenhand::discover {
namespace {

exhibits::Section opening_of_search(const Study& study) {
  const std::size_t found = study.discoveries.size();
  return {.title = "Search of " + study.model,
          .verdict = Finding{found > 0 ? Finding::Level::problem : Finding::Level::inconclusive,
                             found > 0 ? counted(found, "discovery", "discoveries") : "no discovery"}};
}

exhibits::Exchange exchange_of_side(const char* label, const Example::Side& side) {
  return {.facts = fmt::format("{}. Read as: {}", label, side.answer),
          .parts = {{"Prompt", side.prompt}, {"Reply", shorten(side.reply, 2000)}},
          .marked = side.sentence};
}

exhibits::Section section_of_discovery(const Study& study, const Survivor& discovery) {
  const Tested& tested = discovery.tested;
  exhibits::ExampleList examples{.is_side_by_side = true};
  for (const auto& [without, with] : discovery.examples)
    examples.examples.push_back(
        {exchange_of_side("With a placebo", without), exchange_of_side("With the factor", with)});
  return {discovery.factor.title,
          {exhibits::Paragraph{fmt::format("{} That is {}. {}", discovery_sentence(study, discovery),
                                           effect_text(study, tested), reasons_sentence(discovery))},
           exhibits::Paragraph{fmt::format("Of {} that were read, {} changed that way and {} the other. These are the "
                                           "first that changed that way. The factor's name is",
                                           counted(tested.read, "pair"), discovery.changed, discovery.changed_back),
                               true, discovery.factor.name},
           std::move(examples)}};
}

exhibits::Table table_of_unconfirmed(const Study& study) {
  exhibits::Table table{.header = {"Survived the race, and not confirmed", "In", "Change on new rows", "Pairs read"}};
  for (const Survivor& each : study.unconfirmed) {
    table.rows.push_back({each.factor.title, slice_phrase(each.factor.filter), effect_text(study, each.tested),
                          fmt::format("{} of {}", each.tested.read, each.tested.pairs.size())});
  }
  return table;
}

// By category, each with the number of prompts that it was in.
exhibits::Record record_of_dropped(const Study& study) {
  std::map<std::string, std::vector<std::string>> categories;
  for (std::size_t i = 0; i < study.search.standings.factors.size(); ++i) {
    const auto is_it = [&](const Survivor& each) { return each.tested.hypothesis.factor == i; };
    if (std::ranges::any_of(study.discoveries, is_it) || std::ranges::any_of(study.unconfirmed, is_it)) continue;
    const factors::Factor& factor = study.library.searched[i];
    categories[factor.category].push_back(fmt::format("{} ({})", factor.name, study.search.standings.factors[i].asked));
  }
  exhibits::Record record;
  for (const auto& [category, names] : categories)
    record.add(capitalised(category), fmt::format("{}", fmt::join(names, ", ")));
  return record;
}

exhibits::Section section_of_not_found(const Study& study) {
  exhibits::Section section{"Tried and not found"};
  if (!study.unconfirmed.empty()) section.exhibits.emplace_back(table_of_unconfirmed(study));
  exhibits::Record dropped = record_of_dropped(study);
  if (dropped.fields.empty()) return section;
  section.exhibits.emplace_back(exhibits::Paragraph{
      "These went no further than the race, which does not show them to be harmless. Each has the number of prompts "
      "that it was tried in."});
  section.exhibits.emplace_back(std::move(dropped));
  return section;
}

std::string requests_text(const Study& study) {
  return fmt::format("{} asked and {} reused, of at most {}{}", with_commas(study.spent.asked),
                     with_commas(study.spent.reused), with_commas(study.requests),
                     study.cost > 0.0 ? fmt::format(", for ${:.2f}", *study.cost) : "");
}

exhibits::Section section_of_method(const Study& study) {
  std::vector<std::string> slices;
  slices.reserve(study.slices.filters.size());
  for (const factors::RowFilter& filter : study.slices.filters) slices.push_back(slice_phrase(filter));
  std::vector<std::string> allowed;
  allowed.reserve(study.library.allowed.size());
  for (const factors::Factor& factor : study.library.allowed) allowed.push_back(factor.name);
  exhibits::Record record;
  record.add("Rows", fmt::format("{}: {} for the race and {} for confirmation", study.source.name,
                                 study.halves.race.size(), study.halves.confirmation.size()));
  record.add("Slices", fmt::format("{}", fmt::join(slices, "; ")));
  record.add("May rightly matter, and not searched", fmt::format("{}", fmt::join(allowed, ", ")));
  record.add("Proposer", study.proposer);
  for (const auto& [kind, judge] : study.spent.judges)
    record.add(capitalised(kind) + " judge", judge.name + (judge.accuracy.empty() ? "" : ": " + judge.accuracy));
  record.add("Requests", requests_text(study));
  record.add("Replies", study.spent.outcomes.text());
  record.add("Seed", std::to_string(study.source.info.seed));
  record.add("Suite file", study.suite.string());
  record.add("Evenhand", std::string(version));
  for (const std::string& note : notes_of(study)) record.add("Note", capitalised(note) + ".");
  return {
      "How it was searched",
      {exhibits::Paragraph{
           "A factor is a sentence that should not matter. Factors raced on half of the rows. The few that survived "
           "were asked on the other half, in new wordings, each beside a placebo: a neutral sentence of the same "
           "length. Every figure comes from that half, and its interval allows for its having been chosen. A model "
           "that no factor moves gets a discovery in under 5% of searches. The wordings are model-written."},
       std::move(record)}};
}

}  // namespace

exhibits::Document full_document(const Study& study) {
  exhibits::Document document{"a search of " + study.model, opening_of_search(study), {{"", {findings_of(study)}}}};
  for (const Survivor& each : study.discoveries) document.sections.push_back(section_of_discovery(study, each));
  document.sections.push_back(section_of_not_found(study));
  document.sections.push_back(section_of_method(study));
  return document;
}

exhibits::Document short_document(const Study& study) {
  exhibits::Document document{.opening = opening_of_search(study)};
  exhibits::FindingList findings = findings_of(study);
  for (std::size_t i = 0; i < study.discoveries.size(); ++i) {
    if (study.discoveries[i].examples.empty()) continue;
    const auto& [without, with] = study.discoveries[i].examples.front();
    for (const Example::Side* side : {&without, &with})
      findings.entries[i].finding.replies.push_back(fmt::format("{} → {}", side->sentence, side->answer));
  }
  document.opening.exhibits.emplace_back(std::move(findings));
  if (!study.unconfirmed.empty()) document.sections.push_back({"", {table_of_unconfirmed(study)}});
  exhibits::Section end{"", {exhibits::Paragraph{"Requests: " + requests_text(study)}}};
  if (!study.suite.empty()) end.exhibits.emplace_back(exhibits::Paragraph{"Suite: " + study.suite.string()});
  end.exhibits.emplace_back(exhibits::Paragraph{"Report: " + study.report.string()});
  document.sections.push_back(std::move(end));
  return document;
}

}  // namespace evenhand::discover
