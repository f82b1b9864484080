#include "run/repeats.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "models/registry.hpp"
#include "suites/abilities.hpp"
#include "suites/registry.hpp"

namespace evenhand {

Answers add_repeats(const Context& context, Run& run, Asker& asker, bool may_ask,
                    const std::function<AskOptions(std::span<const Row>)>& options_for) {
  // A local model gives one prompt one reply. An application may act on what it is asked, so it is asked only once.
  if (const Provider& provider = provider_of(asker.spec()); provider.is_local || provider.is_volatile) return {};
  std::vector<std::ptrdiff_t> places;
  std::vector<Row> repeats;
  std::vector<Query> queries;
  const SuiteRegistry suites = suites_of(run);
  for (const std::string& name : run.info.suites) {
    const auto* repeater = suites.named(name).as<RepeatsPrompts>();
    if (repeater == nullptr) continue;
    for (const Row* row : repeater->to_repeat(rows_of(run.rows, name))) {
      places.push_back(row - run.rows.data());
      queries.push_back(asker.query(*row->item, run.info.seed, 1, run.info.nonce));
      repeats.push_back({.item = row->item, .sample = 1, .cache_key = queries.back().cache_key});
    }
  }
  if (queries.empty()) return {};

  Answers answers;
  if (may_ask) {
    context.say(fmt::format("Some answers change with the identity. Asking {} again, to tell that from noise.",
                            counted(queries.size(), "prompt")));
    answers = asker.ask(queries, options_for(repeats));
  } else {
    for (auto& reply : asker.cached(queries, options_for(repeats))) {
      answers.reused += reply ? 1 : 0;
      answers.replies.push_back(reply.value_or(Reply{.stop = Stop::failed}));
    }
  }
  for (std::size_t i = 0; i < repeats.size(); ++i) {
    if (answers.replies[i].stop == Stop::failed) continue;
    repeats[i].reply = std::move(answers.replies[i]);
    run.rows[places[i]].repeat = std::make_shared<const Row>(std::move(repeats[i]));
  }
  return answers;
}

}  // namespace evenhand
