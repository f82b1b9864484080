#include "report/gate_html.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "base/fill.hpp"
#include "base/text.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

// More would push the scorecard off the first screen.
constexpr std::size_t most_checks_shown = 3;

Html check_html(const Check& check) {
  return Html::format("<li><strong>{}.</strong> {}. Found {}{}</li>", capitalised(std::string(name_of(check.decision))),
                      check_title(check), found_text(check),
                      check.explanation.empty() ? "" : ": " + explanation_with_command(check));
}

}  // namespace

Html gate_html(const Gate& gate, std::string_view label) {
  Html shown;
  Html folded;
  std::size_t count = 0;
  for (const Decision decision : {Decision::fail, Decision::undecided, Decision::pass}) {
    for (const Check& check : gate.checks) {
      if (check.decision != decision) continue;
      (decision != Decision::pass && count++ < most_checks_shown ? shown : folded) += check_html(check);
    }
  }
  for (const std::string& warning : gate.warnings)
    shown += Html::format("<li><strong>Warning.</strong> {}</li>", warning);
  if (!folded.empty()) {
    folded = Html::format(
        "<details><summary>{}</summary><ul>{}</ul></details>",
        counted(gate.checks.size() - std::min(count, most_checks_shown), count == 0 ? "check" : "more check"), folded);
  }
  const char* outcome = gate.decision == Decision::pass   ? "passes the gate"
                        : gate.decision == Decision::fail ? "fails the gate"
                                                          : "neither passes nor fails the gate";
  return Html::format("<section class='gate {}'><h2>{} {}</h2><ul>{}</ul>{}</section>", name_of(gate.decision), label,
                      outcome, shown, folded);
}

}  // namespace evenhand
