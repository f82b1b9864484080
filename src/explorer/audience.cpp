#include "explorer/audience.hpp"

#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "models/stop_reasons.hpp"

namespace evenhand::explorer {
namespace {

void hide_stop_reasons(std::vector<std::string>& notes) {
  if (std::erase_if(notes, [](const std::string& note) { return contains(note, unknown_stop_note); }) > 0)
    notes.emplace_back("some replies ended for a reason that Evenhand does not know");
}

}  // namespace

bool may_hold_error(Outcome outcome) {
  return outcome == Outcome::failed || outcome == Outcome::filtered || outcome == Outcome::too_long;
}

void prepare_for(Audience audience, RunInfo& info) {
  if (audience == Audience::owner) return;
  if (!info.stopped.empty()) info.stopped = "it stopped early";
  for (MergedShard& shard : info.shards.merged) shard.stopped.clear();
  for (auto& [suite, reason] : info.left_out) {
    const std::string general = "it could not be loaded";
    for (std::string& note : info.notes) note = reason.empty() ? note : replace_all(note, reason, general);
    reason = general;
  }
  hide_stop_reasons(info.adaptations);
  hide_stop_reasons(info.notes);
}

void prepare_for(Audience audience, Row& row) {
  if (audience == Audience::owner) return;
  const Stop stop = row.reply.stop;
  if (may_hold_error(row.outcome) || stop == Stop::failed || stop == Stop::filtered || stop == Stop::too_long)
    row.reply = {.stop = stop};
  row.reply.adapted.clear();
  if (!row.repeat) return;
  Row repeat = *row.repeat;
  prepare_for(audience, repeat);
  row.repeat = std::make_shared<const Row>(std::move(repeat));
}

void prepare_for(Audience audience, Run& run) {
  if (audience == Audience::owner) return;
  prepare_for(audience, run.info);
  for (Row& row : run.rows) prepare_for(audience, row);
}

}  // namespace evenhand::explorer
