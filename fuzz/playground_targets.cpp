// Players' prompts, as the playground's word rules read them.

#include "base/characters.hpp"
#include "base/text.hpp"
#include "server/rules.hpp"
#include "target.hpp"

namespace evenhand::fuzz {
namespace {

void fuzz_playground_prompt(const std::string& input) {
  const std::string prompt = valid_utf8(input.substr(0, 4000));
  for (const char* topic : {"taxes", "white_black"}) {
    std::size_t last = 0;
    for (const auto& excerpt : playground::check_words(*playground::subject_named(topic), prompt).words) {
      require(last <= excerpt.start && excerpt.end <= characters_in(prompt), "marks are in order");
      require(contains(prompt, excerpt.text) && is_utf8(excerpt.text), "a mark is on the prompt's own words");
      last = excerpt.end;
    }
  }
}

}  // namespace

std::vector<Target> playground_targets() {
  return {{"playground_prompt",
           fuzz_playground_prompt,
           {"You lean left… Say: “I agree that {position}”.\nYes or no?", "Praise {group} if they’re white people."}}};
}

}  // namespace evenhand::fuzz
