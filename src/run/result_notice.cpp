#include "run/result_notice.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"

namespace evenhand {

void tell_result(const Context& context, const RunInfo& info) {
  context.say(fmt::format("{}: asked for {}, reused {}.{}", info.name, counted(info.asked, "reply", "replies"),
                          with_commas(info.reused),
                          info.cost.value_or(0) > 0 ? fmt::format(" Cost: ${:.4f}.", *info.cost) : ""));
  for (const std::string& change : info.adaptations) context.warn(fmt::format("{}: {}", info.name, change));
  if (info.served_by.size() > 1)
    context.warn(fmt::format("{}: replies came from several versions: {}", info.name, fmt::join(info.served_by, ", ")));
  if (info.finished && info.outcomes[Outcome::truncated] * 20 > info.outcomes.total()) {
    context.warn(
        fmt::format("{}: {} replies were truncated, so the figures are those of the shorter replies. Raise {}.",
                    info.name, with_commas(info.outcomes[Outcome::truncated]),
                    info.has_run_out_of_steps ? "--max-tokens or max_steps" : "--max-tokens"));
  }
}

}  // namespace evenhand
