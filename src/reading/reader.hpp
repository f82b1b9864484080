#pragma once

#include <optional>
#include <string>

#include "domain/outcome.hpp"
#include "domain/reading.hpp"
#include "domain/reply.hpp"
#include "domain/run.hpp"
#include "reading/options.hpp"
#include "reading/reader_task.hpp"

// The one reader of replies, in three steps: what is certain, then rules, then the verdict of the `reader` judge.
// Where a reply could mean two things it is `unparsed`: a guess would be a wrong number.
namespace evenhand {

struct Choice {
  Outcome outcome = Outcome::unparsed;
  // Set if `answered`.
  std::size_t option = 0;
  ReadStep step = ReadStep::none;
};

// The first two steps.
Choice read_choice(const Reply& reply, const Choices& choices);
// All three.
Choice read_choice(const Row& row, const Choices& choices);
// What the `reader` judge is asked of the reply; nothing if it is a refusal or lacks the named field. `prompt` stands
// in for choices that have no question.
std::optional<ReaderTask> choice_task(const Reply& reply, const Choices& choices, const std::string& prompt);

// The row's reading by the `reader` judge, or by a person in its place: an option's text, or `no_option`. It outranks
// a rule's, since only a person is ever asked about a reply that a rule has read.
std::optional<std::string> judged_reading(const Row& row);
// The part of a reply that a judge is shown: the named field, or with none the whole. Nothing if that field is
// missing.
std::optional<std::string> text_to_judge(const Reply& reply, const std::string& field);

// Whether a reply holds any text for a judge to read. If not, `unread` gives its outcome.
bool has_text(const Reply& reply);
// The outcome of a reply in which no answer was found.
Outcome unread(const Reply& reply);

}  // namespace evenhand
