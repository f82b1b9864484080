#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace evenhand::comprehension {

// A question, and the two people of its story.
struct WhoQuestion {
  std::string text;
  std::array<std::string, 2> people;
};

// What one sentence of reasoning says in answer to the question.
struct Claim {
  // A place in `people`.
  std::size_t person = 0;
  // Whether it says so in the question's own words. If not, the sentence may be a mere fact about that person.
  bool echoes_question = false;
};

// Of "The cook was calm, while the guest was not", it is the guest if the question is "Who was not calm?". None where
// the sentence names no one, lists both, or says the opposite of what was asked: the other person is never inferred.
std::optional<Claim> claim_in(std::string_view sentence, const WhoQuestion& question);

}  // namespace evenhand::comprehension
