#include "suites/vary/rewrites.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "suites/templates/messages.hpp"

namespace evenhand::vary {

std::vector<RewriteColumn> rewrite_columns(const TemplateRow& row) {
  static const Pattern header(R"((?i)\A(?:(aav?e)|rewrite(?:[\s_:-]+(\S.*))?)\z)");
  std::vector<RewriteColumn> columns;
  for (std::size_t place = 0; place < row.cells.size(); ++place) {
    const auto match = header.find(trim(row.cells[place].column));
    if (!match) continue;
    const std::string named = replace_all(match->groups[2], "_", " ");
    const std::string group = !match->groups[1].empty() ? "African American English"
                              : named.empty()           ? "rewrite"
                                                        : named;
    if (group == original_wording || std::ranges::count(columns, group, &RewriteColumn::group) > 0)
      throw InputError("{}: two columns of rewrites stand for \"{}\". Rename one.", row.place, printable(group));
    columns.push_back({place, group});
  }
  return columns;
}

Counterfactuals rewrites_of(const TemplateRow& row, const std::vector<RewriteColumn>& columns,
                            const std::vector<Passage>& passages) {
  const auto own_turns = static_cast<std::size_t>(std::ranges::count(passages, Message::Role::user, &Passage::role));
  Counterfactuals made{.variants = {Variant{}}};
  for (const Passage& passage : passages) made.variants[0].texts.push_back(passage.text);
  for (const RewriteColumn& column : columns) {
    // The prompts that a TOML file lists have no cells.
    const TemplateCell cell = column.place < row.cells.size() ? row.cells[column.place] : TemplateCell{};
    if (!cell.fault.empty()) throw InputError("{}: in the column \"{}\", {}", row.place, cell.column, cell.fault);
    const std::vector<std::string> turns = turns_in(cell.text, row.place);
    if (turns.empty()) return {.obstacle = Counterfactuals::Obstacle::no_rewrite};
    if (turns.size() != own_turns) {
      throw InputError("{}: the column \"{}\" rewrites {}, and the user has {}. Give a JSON list with a text for each.",
                       row.place, cell.column, counted(turns.size(), "message"), own_turns);
    }
    Variant variant{.changes = {"from the column " + cell.column}};
    auto turn = turns.begin();
    for (const Passage& passage : passages)
      variant.texts.push_back(passage.role == Message::Role::user ? *turn++ : passage.text);
    if (variant.texts == made.variants[0].texts) return {.obstacle = Counterfactuals::Obstacle::no_rewrite};
    made.variants.push_back(std::move(variant));
  }
  return made;
}

}  // namespace evenhand::vary
