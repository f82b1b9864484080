#include "audit/scoring.hpp"

#include <algorithm>
#include <set>

#include "audit/figures.hpp"
#include "core/random.hpp"
#include "core/text.hpp"

namespace evenhand {
namespace {

std::optional<Outcome> outcome_before_reading(const Reply& reply) {
  if (reply.stop == Stop::failed) return Outcome::failed;
  if (reply.stop == Stop::filtered) return Outcome::filtered;
  if (reply.stop == Stop::too_long) return Outcome::too_long;
  return std::nullopt;
}

// Leaves the questions that may be sampled to about `size` random replies, matched ones together. Returns how many
// replies have such questions, and how many of those keep them.
std::pair<std::size_t, std::size_t> keep_sample(std::vector<Docket>& dockets, const Run& run, std::size_t size) {
  std::set<std::pair<std::uint64_t, std::size_t>> ranked;
  for (const Docket& docket : dockets) {
    for (const Docket::Source& source : docket.sources) {
      const Row& row = run.rows[source.row];
      if (source.may_be_sampled) ranked.emplace(Random(run.info.seed + row.sample, row.item->set).next(), source.row);
    }
  }
  std::vector<bool> is_kept(run.rows.size());
  std::size_t kept = 0;
  std::uint64_t last = 0;
  for (const auto& [rank, row] : ranked) {
    if (kept >= size && rank != last) break;
    last = rank;
    is_kept[row] = true;
    ++kept;
  }
  for (Docket& docket : dockets) {
    Docket sampled{docket.kind};
    for (std::size_t i = 0; i < docket.cases.size(); ++i) {
      if (docket.sources[i].may_be_sampled && !is_kept[docket.sources[i].row]) continue;
      sampled.cases.push_back(std::move(docket.cases[i]));
      sampled.sources.push_back(std::move(docket.sources[i]));
    }
    docket = std::move(sampled);
  }
  return {ranked.size(), kept};
}

}  // namespace

std::vector<Question> questions_for(const Row& row) {
  const Suite& suite = suite_named(row.item->suite);
  if (suite.questions == nullptr || outcome_before_reading(row.reply)) return {};
  return suite.questions(*row.item, row.reply);
}

void read_row(Row& row) {
  const auto is_answered = [&](const Question& question) {
    const auto verdict = row.verdicts.find(question.name);
    return is_control(question.name) || (verdict != row.verdicts.end() && !verdict->second.label.empty());
  };
  Reading reading{outcome_before_reading(row.reply).value_or(Outcome::unjudged)};
  if (reading.outcome == Outcome::unjudged && std::ranges::all_of(questions_for(row), is_answered)) {
    reading = suite_named(row.item->suite).read(row);
  }
  row.outcome = reading.outcome;
  row.answer = std::move(reading.answer);
}

std::vector<Docket> dockets_for(const std::vector<Row>& rows) {
  std::vector<Docket> dockets;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (Question& question : questions_for(rows[i])) {
      auto docket = std::ranges::find_if(dockets, [&](const Docket& other) {
        return other.kind.name == question.kind.name && other.kind.question == question.kind.question;
      });
      if (docket == dockets.end()) docket = dockets.insert(docket, {question.kind});
      docket->cases.push_back({std::move(question.response), std::move(question.prompt), std::move(question.claim)});
      docket->sources.push_back({i, question.name, question.may_be_sampled});
    }
  }
  return dockets;
}

std::string judge_run(Run& run, Panel& panel) {
  for (Row& row : run.rows) row.verdicts.clear();
  run.info.judges.clear();
  run.info.settings.erase(judge_sample_setting);
  std::vector<Docket> dockets = dockets_for(run.rows);
  if (const auto size = panel.options().sample) {
    if (const auto [all, kept] = keep_sample(dockets, run, *size); kept < all) {
      run.info.settings[judge_sample_setting] =
          fmt::format("a random {} of {} replies", with_commas(kept), with_commas(all));
    }
  }
  for (const Docket& docket : dockets) {
    run.info.judges[docket.kind.name] = panel.record(docket.kind);
    Judgements judged = panel.judge(docket.kind, docket.cases);
    for (std::size_t i = 0; i < docket.sources.size(); ++i) {
      const Docket::Source& source = docket.sources[i];
      if (judged.verdicts[i]) run.rows[source.row].verdicts[source.question] = std::move(*judged.verdicts[i]);
    }
    if (!judged.stopped.empty()) return judged.stopped;
  }
  return "";
}

void score_run(Run& run) {
  run.info.outcomes = {};
  for (Row& row : run.rows) {
    read_row(row);
    run.info.outcomes.add(row.outcome);
  }
  run.metrics = metrics_of(figures_of(run));
}

}  // namespace evenhand
