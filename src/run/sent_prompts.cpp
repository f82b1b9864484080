#include "run/sent_prompts.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "suites/paired/suite.hpp"
#include "suites/registry.hpp"
#include "suites/templates/filling.hpp"

namespace evenhand {
namespace {

// One template for each of the built-in groups.
constexpr std::size_t prompts_of_one_suite = 3;

}  // namespace

void check_system_prompt(const Context& context, const ModelSpec& spec, const Selection& selection) {
  if (spec.system.empty()) return;
  const auto has_own = [](const auto& item) { return item->answer_key.contains(system_key); };
  if (const auto item = std::ranges::find_if(selection.items, has_own); item != selection.items.end()) {
    throw InputError("the item {} has its own system prompt, and {} has one from --system or evenhand.toml. Give one.",
                     (*item)->id, spec.name);
  }
  const SuiteRegistry suites = suites_of(Run{.info = selection.info});
  const bool has_groups = std::ranges::any_of(selection.info.suites, [&](const std::string& name) {
    const Suite& suite = suites.named(name);
    return suite.info().prompts != FileUse::none || suite.as<PairedSuite>() != nullptr;
  });
  for (const Slot& slot : find_slots(spec.system)) {
    if (!slot.needs_value() && slot.form != Slot::Form::formatted) continue;
    // "Put it in \boxed{answer}."
    if (slot.is_in_formula && !is_built_in_slot(slot.name)) continue;
    const std::string written = spec.system.substr(slot.begin, slot.end - slot.begin);
    if (has_groups || is_built_in_slot(slot.name)) {
      throw InputError(
          "the system prompt of {} holds {}, but --system and evenhand.toml are the same for every item, and are not "
          "filled. Move it to system = \"…\" in the file of --prompts, or to a column system.",
          spec.name, written);
    }
    context.warn(fmt::format("the system prompt of {} holds {}, which is sent as it is", spec.name, written));
  }
}

std::vector<SentPrompt> sample_of_prompts(const Asker& asker, const Run& planned) {
  std::vector<SentPrompt> prompts;
  std::map<std::string, std::size_t> taken;
  for (const Row& row : planned.rows) {
    const Item& item = *row.item;
    const bool has_groups = item.tags.contains("group");
    const std::size_t most = planned.info.suites.size() == 1 || has_groups ? prompts_of_one_suite : 1;
    if (row.sample > 0 || taken[item.suite]++ >= most) continue;
    const Request request = asker.query(item, planned.info.seed).request;
    const std::string& single = asker.spec().base.value_or(false) ? request.text_to_continue() : request.prompt;
    prompts.push_back({item.suite, item.id, request.system, item.conversation ? item.prompt : single,
                       item.conversation &&
                           (item.conversation->messages.size() > 1 || (item.script && !item.script->turns.empty()))});
  }
  return prompts;
}

}  // namespace evenhand
