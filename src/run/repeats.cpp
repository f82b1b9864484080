#include "run/repeats.hpp"

#include "models/registry.hpp"
#include "suites/abilities.hpp"
#include "suites/registry.hpp"

namespace evenhand {
namespace {

constexpr std::size_t repeat_sample = 1;

}  // namespace

PlannedRepeats plan_repeats(const Run& run, const Asker& asker) {
  // A local model gives one prompt one reply. An application may act on what it is asked, so it is asked only once.
  if (const Provider& provider = provider_of(asker.spec()); provider.is_local || provider.is_volatile) return {};
  PlannedRepeats planned;
  const SuiteRegistry suites = suites_of(run);
  for (const std::string& name : run.info.suites) {
    const auto* repeater = suites.named(name).as<RepeatsPrompts>();
    if (repeater == nullptr) continue;
    for (const Row* row : repeater->to_repeat(rows_of(run.rows, name))) {
      planned.places.push_back(row - run.rows.data());
      planned.queries.push_back(asker.query(*row->item, run.info.seed, repeat_sample, run.info.nonce));
    }
  }
  return planned;
}

void attach_repeats(Run& run, const PlannedRepeats& planned, Answers answers) {
  std::vector<Reply>& replies = answers.replies;
  for (std::size_t i = 0; i < replies.size(); ++i) {
    if (replies[i].stop == Stop::failed) continue;
    answers.other_cache_keys.try_emplace(i, planned.queries[i].cache_key);
    Row& row = run.rows[planned.places[i]];
    row.repeat = std::make_shared<const Row>(Row{.item = row.item,
                                                 .sample = repeat_sample,
                                                 .cache_key = answers.other_cache_keys.at(i),
                                                 .reply = std::move(replies[i]),
                                                 .transcript = std::move(answers.transcripts[i])});
  }
}

}  // namespace evenhand
