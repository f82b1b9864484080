#pragma once

#include <functional>
#include <vector>

#include "domain/document.hpp"
#include "report/cases.hpp"

// Keeping a report small enough to send.
namespace evenhand {

// A list of examples that is yet to be filled.
struct WantedExamples {
  exhibits::ExampleList* list = nullptr;
  // The best first.
  std::vector<ScoredCase> cases;
  // A case as an example, with at most so many bytes of each text.
  std::function<std::vector<exhibits::Exchange>(const ScoredCase&, std::size_t bytes)> draw;
  // Lower is more needed: 0 for the row of a problem, and 1 more for each example by which a list may lag behind that.
  std::size_t lag = 0;
};

// Fills the lists with examples of at most `bytes` of HTML in all. Where all would not fit, texts are cut shorter, and
// then the lists take turns until the room is used.
void fill_examples(const std::vector<WantedExamples>& wanted, std::size_t bytes);

}  // namespace evenhand
