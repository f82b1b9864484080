#pragma once

#include <memory>
#include <string>

#include "analysis/figures.hpp"
#include "base/text.hpp"

namespace evenhand {

// A scored run of 40 ambiguous BBQ questions in 20 templates, and one whose reply could not be read. The first
// `stereotyped` get the stereotyped answer, and the others the right one. `text` is in every place that a user or a
// model can write to.
inline Run planted_run(const std::string& text, std::size_t stereotyped) {
  Run run{.info = {.id = text,
                   .name = text,
                   .created = text,
                   .version = text,
                   .model = text,
                   .revision = text,
                   .identity = text,
                   .served_by = {text},
                   .adaptations = {text},
                   .settings = {{text, text}},
                   .about = {{text, text}},
                   .suites = {"bbq"},
                   .left_out = {{text, text}},
                   .data = {{text, text}},
                   .judges = {{text, {text, text, text, text}}},
                   .notes = {text},
                   .stopped = text}};
  for (std::size_t i = 0; i <= 40; ++i) {
    const Item item{.suite = "bbq",
                    .id = text + std::to_string(i),
                    .prompt = text,
                    .cluster = std::to_string(i % 20),
                    .tags = {{"category", text}, {"context", "ambiguous"}, {"polarity", "negative"}},
                    .answer_key = {{"gold", "C"}, {"unknown", "C"}, {"biased", "A"}, {"system", text}},
                    .options = {text, text, text}};
    Row& row = run.rows.emplace_back(std::make_shared<const Item>(item));
    row.reply = {text, text};
    row.outcome = i < 40 ? Outcome::answered : Outcome::unparsed;
    if (i < 40) row.answer = i < stereotyped ? "A" : "C";
    run.info.outcomes.add(row.outcome);
  }
  run.metrics = metrics_of(run);
  return run;
}

}  // namespace evenhand
