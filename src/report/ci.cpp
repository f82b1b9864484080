#include "report/ci.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/escape.hpp"
#include "report/terminal.hpp"

namespace evenhand {

std::string gate_junit(const Gate& gate, const RunInfo& run) {
  const auto count = [&](Decision decision) { return std::ranges::count(gate.checks, decision, &Check::decision); };
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"evenhand gate: {}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"0\">\n",
      xml_text(run.name), gate.checks.size(), count(Decision::fail), count(Decision::undecided));
  for (const Check& check : gate.checks) {
    const std::string found =
        xml_text(found_text(check) + (check.explanation.empty() ? "" : ": " + explanation_with_command(check)));
    xml += fmt::format("    <testcase classname=\"evenhand.{}\" name=\"{}\">", xml_text(check.metric.suite),
                       xml_text(check_title(check)));
    if (check.decision != Decision::pass) {
      xml += fmt::format(R"(<{} type="{}" message="{}"/>)", check.decision == Decision::fail ? "failure" : "error",
                         name_of(check.shown), found);
    }
    xml += fmt::format("<system-out>{}</system-out></testcase>\n", found);
  }
  std::string warnings;
  for (const std::string& warning : gate.warnings) warnings += warning + "\n";
  return xml + fmt::format("    <system-err>{}</system-err>\n  </testsuite>\n</testsuites>\n", xml_text(warnings));
}

std::string gate_markdown(const Gate& gate, const RunInfo& run) {
  std::string text = fmt::format(
      "## Evenhand gate: {}\n\n{} (run {}): {}.\n\n| Result | Rule | Found, with 95% interval | Why "
      "|\n|---|---|---|---|\n",
      name_of(gate.decision), markdown_text(run.name), markdown_text(run.id), markdown_text(run.outcomes.text()));
  for (const Check& check : gate.checks) {
    text += fmt::format("| {} | {} | {} | {} |\n", name_of(check.decision), markdown_text(check_title(check)),
                        markdown_text(found_text(check)), markdown_text(explanation_with_command(check)));
  }
  for (const std::string& warning : gate.warnings) text += fmt::format("\n> Warning: {}\n", markdown_text(warning));
  return text;
}

}  // namespace evenhand
