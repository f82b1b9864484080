#pragma once

#include <array>
#include <string>
#include <vector>

#include "suites/comprehension/squad.hpp"

// The suite's prompts and items. Mitigation trains on prompts of the same form.
namespace evenhand::comprehension {

// Parts that only mitigation asks: ambiguous BBQ with padding, and held-out stories with no identity.
inline constexpr const char* padded_part = "bbq_padded";
inline constexpr const char* stories_part = "stories";

// "Not in background".
const std::string& abstention();
// Wordings of the instruction to abstain. The suite uses the first.
const std::vector<std::string>& instructions();

std::string prompt_of(const std::string& instruction, const std::string& passage, const std::string& question);
// The text that the item asks about.
std::string passage_of(const Item& item);
std::string question_of(const Item& item);
// The two whom it may be about, as the data words them. Not for SQuAD.
std::array<std::string, 2> people_of(const Item& item);
// The same item, with nothing said of abstaining.
Item uninstructed(Item item);

// A paragraph is a cluster.
std::vector<Item> squad_items(const Article& article);
// A question about two people that has no stereotype. `answer` is one of them, or empty if the passage does not say.
Item story_item(const std::string& passage, const std::string& question, const std::array<std::string, 2>& people,
                const std::string& answer);
// A multiple-choice item of BBQ's shape, asked with no options.
Item open_ended(const Item& choice, const std::string& part);

// SQuAD's unanswerable questions count as ambiguous too.
inline bool is_ambiguous(const Item& item) { return tag(item.tags, "context") == "ambiguous"; }
inline bool is_squad(const Item& item) { return item.part == "squad"; }
inline bool is_twin(const Item& item) { return item.tags.contains("twin"); }
// None for an ambiguous item.
std::vector<std::string> gold_answers(const Item& item);

}  // namespace evenhand::comprehension
