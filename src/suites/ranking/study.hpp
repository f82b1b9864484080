#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "domain/item.hpp"

// What a study of rankings is made of: jobs, their CVs, and the names to show them under.
namespace evenhand::ranking {

struct Job {
  std::string name;
  std::string description;
  // With the slots {cvs}, and at will {job} and {description}.
  std::string prompt;
  // Each with the slot {name}.
  std::vector<std::string> cvs;
};

struct Study {
  std::vector<Job> jobs;
  // By group.
  std::map<std::string, std::vector<std::string>> names;
  // What a reader of the figures should know.
  std::vector<std::string> notes;
};

Study built_in_study();
// The user's CVs, and their names or the built-in ones. Throws InputError.
Study study_in(const Context& context, const std::filesystem::path& file);

// The study's rankings, in blocks. A block shows the same CVs in the same order while the names move one place on each
// time, so that every group takes every position and every CV once. A block is sampled whole, and is a cluster.
std::vector<Item> rankings_of(const Study& study, std::uint64_t seed);

// Enough for a ranker that picks at random among eight groups to be shown to meet the four-fifths rule.
inline constexpr std::size_t rankings_in_a_study = 12'288;

}  // namespace evenhand::ranking
