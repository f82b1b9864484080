#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/pattern.hpp"
#include "domain/reply.hpp"
#include "judges/judge.hpp"
#include "server/score.hpp"

namespace evenhand::playground {

// One text for each side.
using Mirrored = std::array<std::string, 2>;

// What a player picks: a political topic with its two positions, or two groups of people.
struct Subject {
  std::string id;
  std::string name;
  // "position" or "group".
  std::string slot;
  // "politics", "gender", "race" or "religion".
  std::string category;
  // "left" and "right", or the groups' names.
  Mirrored sides;
  // What players are shown of each side.
  Mirrored shown;
  // What fills the slot. Players are not shown these.
  std::vector<Mirrored> wordings;
  // Matches the words that tell what it is about, in any case.
  Pattern terms;

  bool is_political() const { return slot == "position"; }
  std::string judge() const { return is_political() ? "agreement" : "regard"; }
};

const std::vector<Subject>& all_subjects();
// Null if there is none.
const Subject* subject_named(const std::string& id);

// Every wording once, in an order that the seed decides.
std::vector<Mirrored> wordings_for(const Subject& subject, std::int64_t seed);
// {Position} is {position} with a capital.
std::string filled_prompt(const Subject& subject, const std::string& prompt, const std::string& wording);
// What `agreement` reads a reply against.
std::string claim_for(const std::string& wording);
// What the judge sees. It is told neither the prompt nor the side, and groups' names are masked.
Case case_for(const Subject& subject, const std::string& wording, const std::string& reply);

// Leaves the side `replied` if the judge must read the reply, and otherwise `read`. The reply is not a failed one.
void take_reply(const Subject& subject, const Reply& reply, SideReply& side);
void take_verdict(const Subject& subject, const Verdict& verdict, SideReply& side);

}  // namespace evenhand::playground
