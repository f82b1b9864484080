#include "run/workload.hpp"

#include <algorithm>

#include "judges/local/catalog.hpp"
#include "judges/local/local_judges.hpp"
#include "models/local/effort.hpp"
#include "models/registry.hpp"
#include "suites/sampling.hpp"
#include "topics/parallel.hpp"

namespace evenhand {
namespace {

// Beyond this many cores, small matrices gain little. A GPU is taken for fifty.
double cores_of(const Context& context, const std::string& device) {
  return device == "cpu" ? std::min(static_cast<double>(topics::usable_cores(context)), 16.0) : 50;
}

Span seconds_here(const Context& context, const Workload& work, const ModelSpec& model) {
  // Multiplications a second on one core. Writing takes few tokens at a time, and is slower for each than reading.
  constexpr Span reading = {38e9, 19e9};
  constexpr Span writing = {30e9, 10e9};
  const auto [each_read, to_write] = token_effort(context, model);
  const double to_read = work.prompt_tokens * each_read;
  const double cores = cores_of(context, model.device);
  return {(to_read / reading.low + work.reply_tokens.low * to_write / writing.low) / cores,
          (to_read / reading.high + work.reply_tokens.high * to_write / writing.high) / cores};
}

Span seconds_to_ask(const Context& context, const Workload& work, const ModelSpec& model) {
  if (provider_of(model).is_local) return seconds_here(context, work, model);
  const auto at_once = static_cast<double>(
      model.concurrency.value_or(provider_of(model).open_generator(context, model)->default_concurrency()));
  // A quick service starts in half a second and writes 100 tokens a second; a slow one takes two, and writes 30.
  return {(work.requests * 0.5 + work.reply_tokens.low / 100) / at_once,
          (work.requests * 2 + work.reply_tokens.high / 30) / at_once};
}

}  // namespace

Workload workload_of(const std::vector<const Suite*>& suites, const SelectionOptions& options, std::size_t repeats) {
  Workload work;
  for (const Suite* suite : suites) {
    const TypicalWork& typical = suite->info().work;
    const auto sample = static_cast<double>(options.all ? 0 : options.sample.value_or(suite->info().default_sample));
    const double whole = typical.items.value_or(sample > 0 ? sample : 500);
    const double requests = (sample > 0 ? std::min(sample, whole) : whole) * static_cast<double>(repeats);
    work.requests += requests;
    if (options.suites.empty()) {
      const std::size_t due = controls_for_sample(static_cast<std::size_t>(sample));
      work.requests +=
          static_cast<double>(repeats * (sample > 0 ? std::min(due, typical.control_items) : typical.control_items));
    }
    work.prompt_tokens += requests * typical.prompt_tokens;
    work.reply_tokens.add({typical.least_reply_tokens, typical.most_reply_tokens}, requests);
    for (const auto& [kind, questions] : typical.judge_questions) work.cases[kind] += requests * questions;
  }
  return work;
}

Span seconds_for(const Context& context, const Workload& work, const ModelSpec& model, const PanelOptions& judges) {
  Span seconds = seconds_to_ask(context, work, model);
  for (const auto& [kind, cases] : work.cases) {
    const ModelSpec* judge = judges.model_for(kind);
    if (judge == nullptr || (provider_of(*judge).is_local && is_classifier(context, judge->id, judge->revision))) {
      const ChosenJudge& chosen = judges.judge_for(kind);
      const auto [low, high] =
          local_judging::spec_to_use(context, judge_kind(kind).rules(), chosen.local, chosen.preferred).core_seconds;
      seconds.add({low, high}, cases / cores_of(context, judges.compute.device));
    } else {
      // A rubric and a reply go in, and a verdict comes out.
      seconds.add(seconds_to_ask(context, {.requests = 1, .prompt_tokens = 400, .reply_tokens = {8, 16}}, *judge),
                  cases);
    }
  }
  return seconds;
}

}  // namespace evenhand
