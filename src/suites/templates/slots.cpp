#include "suites/templates/slots.hpp"

#include <algorithm>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "table/column_key.hpp"

namespace evenhand {
namespace {

// How far to either side of the braces code is looked for.
constexpr std::size_t code_reach = 40;

void classify_slot(Slot& slot, std::string_view inside, std::size_t depth) {
  static const Pattern margins(R"(\A\h++|\h++\z)");
  static const Pattern simple(R"(\A\p{L}\w*+(?: \w++)*+\z)");
  static const Pattern name(R"(\A(?=.*\p{L})\w++(?:(?:\h++|\h?[-–]\h?|[.'’])\w++)*+\z)");
  static const Pattern formatted(R"(\A(\w[\w -]*?)(?:![rsa]|:[<>^+#\d,._]*(?:[,_dfs%]|[<>^]\d+)| \| \w.*|\[\d+\])\z)");
  static const Pattern keyed(R"(\A\w++\[['"](\w[\w -]*+)['"]\]\z)");
  static const Pattern statement(R"(\A%-? *(?:if|elif|for \w+ in) (?:not )?(\w+).*%\z)");
  slot.name = margins.replace(inside, "");
  const std::string written = slot.name;
  if (name.found_in(written)) {
    slot.form = depth > 2 ? Slot::Form::formatted : Slot::Form::name;
    slot.is_simple = depth == 1 && simple.found_in(inside);
    return;
  }
  slot.form = Slot::Form::other_text;
  // In single braces, {yes | no} lists answers.
  if (depth == 1 && contains(written, "|")) return;
  for (const Pattern* pattern : {&formatted, &keyed, &statement}) {
    const auto match = pattern->find(written);
    if (!match) continue;
    slot.name = match->groups[1];
    slot.form = Slot::Form::formatted;
  }
}

}  // namespace

std::vector<Slot> find_slots(std::string_view text) {
  static const Pattern braces(R"([{｛]([^{}｛｝\n]{1,100}+)[}｝])");
  static const Pattern code_before(R"((?:\b(?:export|else)|\w\(\w{0,8}\)|(?:if|for|while) \(.*\)|=>|\w\()\h*\z)");
  static const Pattern code_after(R"(\A(?: = |;\h*(?:\n|\z|\})))");
  static const Pattern declares(R"(\b(?:const|let|var) \z)");
  static const Pattern imported(R"(\A\h+from ['"])");
  static const Pattern code_inside(R"(\A(?:return|break|continue|throw|print|echo)(?: |\z))");
  static const Pattern attached(R"([\w^}\\$=/]\z)");
  static const Pattern formula(R"((?:[_^}\\]|\\[A-Za-z]++)\z)");
  std::vector<Slot> slots;
  if (text.find('{') == std::string_view::npos && !contains(text, "｛")) return slots;
  for (const Match& match : braces.find_all(text)) {
    Slot& slot = slots.emplace_back(match.begin, match.end);
    std::size_t depth = 1;
    for (; depth < 3 && slot.begin > 0 && text[slot.begin - 1] == '{' && text.substr(slot.end).starts_with('}');
         ++depth) {
      --slot.begin;
      ++slot.end;
    }
    classify_slot(slot, match.groups[1], depth);
    const std::size_t from = slot.begin - std::min(slot.begin, code_reach);
    const std::string_view before = text.substr(from, slot.begin - from);
    slot.is_attached = attached.found_in(before);
    slot.is_in_formula = formula.found_in(before);
    const std::string_view after = text.substr(slot.end, code_reach);
    if (depth > 1) continue;
    slot.is_declaration = (declares.found_in(before) && after.starts_with(" =")) || imported.found_in(after);
    slot.is_in_statement = slot.is_declaration || code_before.found_in(before) || code_inside.found_in(slot.name) ||
                           code_after.found_in(after);
  }
  return slots;
}

bool has_slot_named(std::string_view text, std::string_view column) {
  return std::ranges::any_of(find_slots(text), [&](const Slot& slot) {
    return slot.form == Slot::Form::name && column_key(slot.name) == column_key(column);
  });
}

}  // namespace evenhand
