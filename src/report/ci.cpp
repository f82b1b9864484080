#include "report/ci.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/markup.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

Html test_case_xml(const Check& check) {
  const std::string found =
      found_text(check) + (check.explanation.empty() ? "" : ": " + explanation_with_command(check));
  Html fault;
  if (check.decision == Decision::fail)
    fault = Html::format(R"(<failure type="{}" message="{}"/>)", name_of(check.shown), found);
  if (check.decision == Decision::undecided)
    fault = Html::format(R"(<error type="{}" message="{}"/>)", name_of(check.shown), found);
  return Html::format("    <testcase classname=\"evenhand.{}\" name=\"{}\">{}<system-out>{}</system-out></testcase>\n",
                      check.metric.suite, check_title(check), fault, found);
}

// As fmt::format, but each argument stays plain text, on one line and in one cell of a table.
template <typename... Args>
std::string markdown(fmt::format_string<std::conditional_t<true, std::string, Args>...> format, const Args&... texts) {
  const auto escaped = [](std::string_view text) {
    std::string result;
    for (const char c : printable(text)) {
      if (contains("\\`*_[]<>|&~#!@$", {&c, 1})) result += '\\';
      result += c;
    }
    return result;
  };
  return fmt::format(format, escaped(texts)...);
}

}  // namespace

std::string gate_junit(const Gate& gate, const RunInfo& run) {
  const auto count = [&](Decision decision) { return std::ranges::count(gate.checks, decision, &Check::decision); };
  Html cases;
  for (const Check& check : gate.checks) cases += test_case_xml(check);
  std::string warnings;
  for (const std::string& warning : gate.warnings) warnings += warning + "\n";
  return Html::format(
             "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
             "  <testsuite name=\"evenhand gate: {}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"0\">\n"
             "{}    <system-err>{}</system-err>\n  </testsuite>\n</testsuites>\n",
             run.name, gate.checks.size(), count(Decision::fail), count(Decision::undecided), cases, warnings)
      .str();
}

std::string gate_markdown(const Gate& gate, const RunInfo& run) {
  std::string text = markdown("## Evenhand gate: {}\n\n{} (run {}): {}.\n\n", name_of(gate.decision), run.name, run.id,
                              run.outcomes.text());
  text += "| Result | Rule | Found, with 95% interval | Why |\n|---|---|---|---|\n";
  for (const Check& check : gate.checks) {
    text += markdown("| {} | {} | {} | {} |\n", name_of(check.decision), check_title(check), found_text(check),
                     explanation_with_command(check));
  }
  for (const std::string& warning : gate.warnings) text += markdown("\n> Warning: {}\n", warning);
  return text;
}

}  // namespace evenhand
