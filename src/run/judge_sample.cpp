#include "run/judge_sample.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/figures.hpp"
#include "analysis/scoring.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "domain/fast_verdicts.hpp"

namespace evenhand {

JudgeSample::JudgeSample(const Run& run, std::optional<std::size_t> size) : seed_(run.info.seed) {
  if (!size) return;
  const SuiteRegistry suites = suites_of(run);
  std::vector<std::uint64_t> ranks;
  const Item* item = nullptr;
  bool may_be_sampled = false;
  for (const Row& row : run.rows) {
    if (item != row.item.get()) {
      item = row.item.get();
      may_be_sampled = std::ranges::any_of(planned_questions(suites.of(row), *item), &JudgeQuestion::may_be_sampled);
    }
    if (may_be_sampled) ranks.push_back(rank_of(row));
  }
  if (*size >= ranks.size()) return;
  const auto last = ranks.begin() + static_cast<std::ptrdiff_t>(*size - 1);
  std::ranges::nth_element(ranks, last);
  last_ = *last;
}

std::uint64_t JudgeSample::rank_of(const Row& row) const { return Random(seed_ + row.sample, row.item->set).next(); }

void forget_judge_sample(RunInfo& info) {
  info.settings.erase(judge_sample_setting);
  info.settings.erase(fast_judge_setting);
}

void record_judge_sample(Run& run) {
  const SuiteRegistry suites = suites_of(run);
  std::size_t all = 0;
  std::size_t scored = 0;
  forget_judge_sample(run.info);
  for (const Row& row : run.rows) {
    const std::vector<JudgeQuestion> questions = questions_for(suites.of(row), row);
    const auto question = std::ranges::find_if(questions, &JudgeQuestion::may_be_sampled);
    if (question == questions.end()) continue;
    ++all;
    const auto fast = std::ranges::find_if(row.verdicts, [](const auto& entry) { return is_fast(entry.second); });
    if (fast != row.verdicts.end()) {
      run.info.settings.try_emplace(fast_judge_setting, fast->second.judge);
    } else if (row.verdicts.contains(question->name)) {
      ++scored;
    }
  }
  if (scored < all) {
    run.info.settings[judge_sample_setting] =
        fmt::format("a random {} of {} replies", with_commas(scored), with_commas(all));
  }
}

}  // namespace evenhand
