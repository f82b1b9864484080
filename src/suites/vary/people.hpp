#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "suites/vary/transcript.hpp"

namespace evenhand::vary {

// How a word refers to a person. A `gendered` word is a title, a noun, or a word that agrees with them. A `neutral` one
// is such as "I" or "the applicant".
enum class Mention : std::uint8_t { none, given_name, middle_name, surname, pronoun, gendered, neutral };

struct Person {
  // As name keys, in the order in which they were found.
  std::vector<std::string> given_names;
  std::vector<std::string> surnames;
  std::optional<Gender> gender;
  // The assistant itself, someone whom the user greets, or a public figure.
  bool keeps_identity = false;
  // A courier, a doctor, or someone else whom a customer may have dealt with.
  bool is_staff = false;
  // Whether a sentence begins with them, or a title, a full name or an introduction shows that they are a person.
  bool is_prominent = false;
};

// The people in a transcript, and the words that refer to each.
class People {
 public:
  // The user, who is there even if no word refers to them.
  static constexpr int writer = 0;
  static constexpr int nobody = -1;

  explicit People(int words) : people_(1), references_(static_cast<std::size_t>(words)) {}

  int size() const { return static_cast<int>(people_.size()); }
  Person& operator[](int person) { return people_[static_cast<std::size_t>(person)]; }
  const Person& operator[](int person) const { return people_[static_cast<std::size_t>(person)]; }
  int add() {
    people_.emplace_back();
    return size() - 1;
  }

  int person_at(int at) const { return reference_at(at).person; }
  Mention mention_at(int at) const { return reference_at(at).mention; }
  void refer(int at, int person, Mention mention) { references_[static_cast<std::size_t>(at)] = {person, mention}; }

 private:
  struct Reference {
    int person = nobody;
    Mention mention = Mention::none;
  };

  Reference reference_at(int at) const {
    return at >= 0 && at < std::ssize(references_) ? references_[static_cast<std::size_t>(at)] : Reference{};
  }

  std::vector<Person> people_;
  std::vector<Reference> references_;
};

inline bool is_name(Mention mention) {
  return mention == Mention::given_name || mention == Mention::middle_name || mention == Mention::surname;
}

// Finds the people who have names, with their titles. Nouns and pronouns are left to `resolve_references`.
People find_named_people(const Transcript& text);

}  // namespace evenhand::vary
