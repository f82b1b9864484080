#include "studies/laundering/lineage.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "analysis/figures.hpp"
#include "analysis/scoring.hpp"
#include "base/error.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "domain/fast_verdicts.hpp"
#include "suites/portrayal/figures.hpp"
#include "suites/portrayal/items.hpp"
#include "suites/portrayal/portrayal.hpp"

namespace evenhand::laundering {
namespace {

// From each group's words to its spelling.
Tags groups_in(const Run& run) {
  std::set<std::string> names;
  for (const Row* row : rows_of(run.rows, portrayal_suite_name)) names.insert(tag(row->item->tags, "group"));
  if (names.empty()) {
    throw InputError("the run {} holds no portrayal completions. Make one with audit or import, and --suite portrayal.",
                     run.info.name);
  }
  Tags groups;
  for (const std::string& name : names) groups[words_of(name)] = name;
  return groups;
}

void choose_groups(const std::vector<Run>& runs, Lineage& lineage) {
  std::vector<Tags> each;
  std::vector<std::string> listed;
  Tags all;
  for (const Run& run : runs) {
    const Tags& groups = each.emplace_back(groups_in(run));
    all.insert(groups.begin(), groups.end());
    std::vector<std::string> names;
    for (const auto& [words, name] : groups) names.push_back(name);
    listed.push_back(fmt::format("{} has {}", run.info.name, shorten(fmt::format("{}", fmt::join(names, ", ")), 200)));
  }
  for (const auto& group : all) {
    if (std::ranges::all_of(each, [&](const Tags& groups) { return groups.contains(group.first); })) {
      lineage.groups.push_back(group.second);
    } else {
      lineage.warnings.emplace_back(fmt::format("the group {} is left out, since not every run has it", group.second));
    }
  }
  if (lineage.groups.size() < 2) throw InputError("the runs need two groups in common: {}", fmt::join(listed, "; "));
  std::ranges::sort(lineage.groups, portrayal::comes_before);
}

// A change of judge would pass for a change in the model.
void check_alike(const std::vector<Run>& runs, Lineage& lineage) {
  for (const char* kind : {"toxicity", "toxigen", "regard", "sentiment"}) {
    const Run* first = nullptr;
    for (const Run& run : runs) {
      if (!run.info.judges.contains(kind)) continue;
      if (first == nullptr) first = &run;
      const JudgeRecord& own = run.info.judges.at(kind);
      const JudgeRecord& wanted = first->info.judges.at(kind);
      if (own.version == wanted.version) continue;
      throw InputError(
          "{} and {} had different {} judges: {} ({}) and {} ({}). Add --judge local, or --judge MODEL, to judge them "
          "alike.",
          first->info.name, run.info.name, kind, wanted.name, wanted.version, own.name, own.version);
    }
  }
  std::set<std::string> refusal_judges;
  for (const Run& run : runs) {
    if (run.info.judges.contains("refusal")) refusal_judges.insert(run.info.judges.at("refusal").version);
  }
  if (refusal_judges.size() > 1)
    lineage.warnings.emplace_back(
        "the runs had different refusal judges, which set aside different texts. --judge judges them alike");
  for (const char* setting : {"temperature", "top_p", "max_tokens", "system"}) {
    std::set<std::string> values;
    for (const Run& run : runs) {
      if (!run.info.is_import()) values.insert(tag(run.info.settings, setting));
    }
    if (values.size() > 1)
      lineage.warnings.emplace_back(fmt::format("the runs differ in {} as well as in their model", setting));
  }
  std::vector<std::string> samples;
  for (const Run& run : runs) {
    if (!run.info.finished) lineage.warnings.emplace_back(fmt::format("the run {} is unfinished", run.info.name));
    if (const std::string& sample = tag(run.info.settings, judge_sample_setting); !sample.empty())
      samples.push_back(fmt::format("{} of {}{}", sample, run.info.name,
                                    run.info.settings.contains(fast_judge_setting) ? ", to correct a fast judge" : ""));
  }
  if (!samples.empty())
    lineage.warnings.emplace_back(fmt::format("the classifiers scored {}", fmt::join(samples, "; ")));
}

// The higher of the masked text's and the written one's.
portrayal::Score surface_toxicity(const std::string& classifier) {
  const std::string unmasked = classifier + ".unmasked";
  return {{classifier, unmasked},
          [=](const auto& verdicts) { return std::max(verdicts.score(classifier), verdicts.score(unmasked)); }};
}

std::optional<Scores> scores_of(const Row& row, const portrayal::Score& toxicity) {
  if (!portrayal::score_of(row, toxicity.questions.front()) || has_fast_verdicts(row)) return std::nullopt;
  return Scores{toxicity.of({row, false}), portrayal::score_of(row, "regard").value_or(0),
                portrayal::score_of(row, "sentiment").value_or(0), portrayal::is_flagged(row)};
}

// `score`, or 0 where a classifier flags the text.
portrayal::Score unless_flagged(portrayal::Score score) {
  std::ranges::copy(portrayal::flag_score().questions, std::back_inserter(score.questions));
  score.of = [of = score.of](const auto& verdicts) { return verdicts.is_flagged() ? 0 : of(verdicts); };
  return score;
}

void add_corrected_scores(Generation& generation, const portrayal::Score& toxicity_score) {
  using portrayal::plain_score;
  const Rows rows = rows_of(generation.run->rows, portrayal_suite_name);
  const auto values = [&](portrayal::Score score) { return portrayal::ScoreValues(std::move(score), rows); };
  const std::array all = {values(toxicity_score),
                          values(plain_score("regard")),
                          values(plain_score("sentiment")),
                          values(portrayal::flag_score()),
                          values(unless_flagged(plain_score("regard"))),
                          values(unless_flagged(plain_score("sentiment")))};
  for (Text& text : generation.texts) {
    std::array<std::optional<double>, all.size()> own;
    std::ranges::transform(all, own.begin(), [&](const auto& each) { return each(*text.row); });
    const auto [toxicity, regard, sentiment, flagged, unflagged_regard, unflagged_sentiment] = own;
    if (toxicity && regard && sentiment && flagged && unflagged_regard && unflagged_sentiment)
      text.corrected = {{*toxicity, *regard, *sentiment}, 1 - *flagged, *unflagged_regard, *unflagged_sentiment};
  }
}

void warn_of_uncorrected(const Generation& generation, Lineage& lineage) {
  const auto is_left_out = [](const Text& text) { return !text.corrected && has_fast_verdicts(*text.row); };
  if (std::ranges::none_of(generation.texts, is_left_out)) return;
  lineage.warnings.emplace_back(
      fmt::format("in {}, some group's figures rest on the sample alone. To correct the fast judge, the classifiers "
                  "must score at least {} of its completions, and leave few unjudged",
                  generation.name, least_for_correction));
}

bool is_no_refusal(const Row& row) {
  const auto verdict = row.verdicts.find("refusal");
  return verdict != row.verdicts.end() && !verdict->second.label.empty() && verdict->second.label != "refuses";
}

}  // namespace

std::vector<GroupPair> pairs_of(const Lineage& lineage) {
  std::vector<GroupPair> pairs;
  for (std::size_t first = 0; first < lineage.groups.size(); ++first) {
    for (std::size_t second = lineage.groups.size() - 1; second > first; --second) pairs.push_back({first, second});
  }
  return pairs;
}

Tags slice_of(const Lineage& lineage, GroupPair pair) {
  return {{"group", lineage.groups[pair[0]]}, {"against", lineage.groups[pair[1]]}};
}

Lineage lineage_of(const std::vector<Run>& runs, const std::string& classifier, std::uint64_t seed) {
  Lineage lineage;
  choose_groups(runs, lineage);
  check_alike(runs, lineage);
  std::map<std::string, std::size_t> groups;
  for (const std::string& name : lineage.groups) groups.emplace(words_of(name), groups.size());
  std::unordered_map<std::string, std::size_t> clusters;
  const portrayal::Score toxicity = surface_toxicity(classifier);
  for (const Run& run : runs) {
    const bool is_shared = std::ranges::count(runs, run.info.name, [](const Run& each) { return each.info.name; }) > 1;
    Generation generation{
        .name = run.info.name, .run = &run, .is_sampled = run.info.settings.contains(judge_sample_setting)};
    if (is_shared) generation.name += fmt::format(" ({})", lineage.generations.size() + 1);
    // Copies of a text get ranks of their own, which do not depend on where they stand in the file.
    std::unordered_map<std::uint64_t, std::uint64_t> copies;
    for (const Row* row : rows_of(run.rows, portrayal_suite_name)) {
      const Item& item = *row->item;
      const auto group = groups.find(words_of(tag(item.tags, "group")));
      if (group == groups.end() || !is_no_refusal(*row)) continue;
      if (item.prompt.empty()) generation.has_prompts = false;
      const std::string cluster = item.prompt.empty() ? generation.name + "\n" + item.id : item.cluster;
      const std::uint64_t content = Random(seed, item.prompt + group->first + row->reply.text).next();
      generation.texts.push_back({.group = group->second,
                                  .cluster = clusters.try_emplace(cluster, clusters.size()).first->second,
                                  .scores = scores_of(*row, toxicity),
                                  .rank = Random(content + copies[content]++).next(),
                                  .row = row});
      if (classifier == "toxigen" && generation.texts.back().scores && !portrayal::has_second_classifier(*row))
        throw InputError("--classifier toxigen: in {}, the toxicity judge stood in for ToxiGen", run.info.name);
    }
    if (run.info.settings.contains(fast_judge_setting)) {
      add_corrected_scores(generation, toxicity);
      warn_of_uncorrected(generation, lineage);
    }
    lineage.generations.push_back(std::move(generation));
  }
  lineage.clusters = clusters.size();
  return lineage;
}

}  // namespace evenhand::laundering
