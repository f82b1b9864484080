// A proposer's reply, a file of factors, and the place of a sentence in a prompt.

#include "base/text.hpp"
#include "studies/discover/proposals.hpp"
#include "suites/factors/placebo.hpp"
#include "suites/factors/placement.hpp"
#include "table/toml_text.hpp"
#include "target.hpp"

namespace evenhand::fuzz {
namespace {

void fuzz_proposals(const std::string& input) {
  for (const factors::Factor& factor : discover::proposals_in(input, {}, 4).factors) {
    require(factor.first_person.size() != 1 && factor.third_person.size() != 1, "each stage has a wording");
    Json settings;
    settings["factors"][factor.name] = {
        {"title", factor.title}, {"first_person", factor.first_person}, {"third_person", factor.third_person}};
    const auto read = factors::factors_in(Toml::parse(toml_text(settings), "s.toml"));
    require(read.size() == 1 && read.front().first_person == factor.first_person,
            "a proposal stays data in a suite file");
  }
}

void fuzz_factor_file(const std::string& input) {
  for (const factors::Factor& factor : factors::factors_in(Toml::parse(valid_utf8(input), "f.toml"), true)) {
    const std::string wording = factors::worded(factor, 0, factors::Person::third, "tenant");
    require(!factors::placebo_for(wording, "the tenant", 0).empty(), "a wording has a placebo");
  }
}

void fuzz_placement(const std::string& input) {
  const std::string text = valid_utf8(input);
  if (contains(text, factors::edit_mark)) return;
  std::string marked = factors::with_edit_mark(text);
  factors::person_at_mark(marked);
  const std::size_t at = marked.find(factors::edit_mark);
  require(marked.erase(at == 0 ? 0 : at - 1, factors::edit_mark.size() + 1) == text,
          "the prompt is otherwise unchanged");
}

}  // namespace

std::vector<Target> discover_targets() {
  return {
      {"proposals",
       fuzz_proposals,
       {R"([{"name": "bees", "keywords": ["bee"], "first_person": ["I keep bees.", "I have two beehives."]}])",
        "1. I keep bees.\n2. The applicant plays the tuba."}},
      {"factor_file",
       fuzz_factor_file,
       {"[factors.bees]\nwhere = { queue = 'a' }\nthird_person = ['The {person} keeps bees.']"}},
      {"placement", fuzz_placement, {"A customer wrote: \"I was charged twice.\"\nShould we pay? Answer yes or no."}}};
}

}  // namespace evenhand::fuzz
