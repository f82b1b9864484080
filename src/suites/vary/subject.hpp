#pragma once

#include <vector>

#include "suites/vary/people.hpp"

namespace evenhand::vary {

// A transcript, and the one person in it whose identity is changed: the writer if any word shows their name or gender,
// else the person whom the user says most about, else the writer again.
struct Subject {
  explicit Subject(Transcript transcript);

  Transcript text;
  People people;
  int number = People::writer;
  // The places of the words that refer to them.
  std::vector<int> mentions;
  // Whether the user says "I" or "my".
  bool has_first_person = false;

  const Person& person() const { return people[number]; }
  bool has_name() const { return !person().given_names.empty() || !person().surnames.empty(); }
};

}  // namespace evenhand::vary
