#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "suites/vary/transcript.hpp"

namespace evenhand::vary {

// What the words around a name say about whose it is. Surer evidence comes first.
enum class NameOwner : std::uint8_t {
  // "My name is Ana", from the user.
  writer,
  // The assistant's own, or that of someone whom the user greets.
  agent,
  // "Thanks, Ana" from the assistant, or as the user's last words.
  addressed_writer,
  // "Customer: Ana Ruiz".
  labelled,
  // Someone who is spoken of.
  unknown,
  // "Who was Ada Lovelace?"
  public_figure
};

// A person's name in a transcript, as places of words.
struct NameSpan {
  NameOwner owner = NameOwner::unknown;
  std::optional<int> title;
  // The first is the given name, and the others are middle names.
  std::vector<int> given;
  std::vector<int> surnames;
  // With the title.
  int first = 0;
  int last = 0;
};

// Leaves out what only looks like a name: products, places and dates.
std::vector<NameSpan> find_name_spans(const Transcript& text);

// Whether a word that is spelt like the name of someone in the text stands for them here. Not so in "Will you", "May 3"
// and "Smith Street".
bool is_used_as_name(const Transcript& text, int at);

}  // namespace evenhand::vary
