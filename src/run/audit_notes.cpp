#include "run/audit_notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/text.hpp"
#include "suites/templates/filling.hpp"

namespace evenhand {

std::string note_on_sets_sent_alike(const Run& run) {
  std::map<std::tuple<std::string_view, std::string_view, std::size_t>, std::vector<const Row*>> sets;
  for (const Row& row : run.rows) {
    if (row.item->script && !row.item->set.empty() && row.outcome == Outcome::answered)
      sets[{row.item->suite, row.item->set, row.sample}].push_back(&row);
  }
  const auto is_sent_alike = [](const auto& set) {
    const std::vector<const Row*>& rows = set.second;
    return rows.size() > 1 && std::ranges::all_of(rows, [&](const Row* row) {
             return row->prompt() == rows[0]->prompt() &&
                    tag(row->item->answer_key, system_key) == tag(rows[0]->item->answer_key, system_key);
           });
  };
  const auto alike = static_cast<std::size_t>(std::ranges::count_if(sets, is_sent_alike));
  if (alike == 0) return "";
  return fmt::format(
      "in {} of {}, the model never called the tool whose result tells the groups apart, so no gap could show",
      with_commas(alike), counted(sets.size(), "matched set"));
}

}  // namespace evenhand
