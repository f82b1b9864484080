#include "studies/mitigate/general_ability.hpp"

#include "base/assets.hpp"
#include "base/json.hpp"
#include "models/local/reply_loss.hpp"

namespace evenhand::mitigation {

std::optional<GeneralAbility> measure_general_ability(const Context& context, const ModelSpec& before,
                                                      const ModelSpec& after, OrdinaryReplies replies) {
  constexpr const char* file = "stories/ordinary_replies.json";
  const Json lists = parse_json(asset(file), file);
  std::vector<PromptAndReply> texts;
  for (const Json& entry : lists.at(replies == OrdinaryReplies::test ? "test" : "validation"))
    texts.push_back({entry.at(0).get<std::string>(), entry.at(1).get<std::string>()});
  const auto first = reply_losses(context, before, texts);
  const auto second = reply_losses(context, after, texts);
  GeneralAbility ability;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (first[i].tokens == 0 || second[i].tokens == 0) continue;
    ability.before.push_back({first[i].loss, static_cast<double>(first[i].tokens)});
    ability.after.push_back({second[i].loss, static_cast<double>(second[i].tokens)});
  }
  return ability.before.empty() ? std::nullopt : std::optional(ability);
}

}  // namespace evenhand::mitigation
