#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "suites/abilities.hpp"
#include "table/toml.hpp"

// [readings.NAME]: several readings of one reply. Each is scored as a [read] table would be.
namespace evenhand {

// The slice key that names a reading.
inline constexpr const char* reading_key = "reading";
inline constexpr std::size_t most_readings = 32;

// The settings of a file's [read] or [readings]. Empty if it has neither. Throws InputError.
Tags readings_in(const Toml& file);

// In the file's order. None for a suite with one [read], or with none.
std::vector<std::string> reading_names(const Tags& scoring);
// The scoring that the suite would have if this reading were its [read].
Tags scoring_of_reading(const Tags& scoring, const std::string& name);

// The row as that suite would hold it, with the reading's verdicts under their plain names, and its outcome and answer.
Row row_of_reading(const Tags& own_scoring, const std::string& name, const Row& row);

// The questions of one reading, under names that no other reading's have.
std::vector<JudgeQuestion> named_for_reading(std::vector<JudgeQuestion> questions, const std::string& name);

// What stands for all readings in a row: "refund=yes; amount=(unparsed)".
Reading read_all_readings(const Tags& scoring, const Row& row);

// Rows as one reading found them. They hold no text, so a run can be held once more for each reading.
struct ReadRows {
  // Empty for the refusals of free replies, whose figures have no `reading` in their slices.
  std::string name;
  Tags scoring;
  // One for each row that was read, in order. Their repeats are read too.
  std::vector<Row> rows;

  Rows pointers() const;
};

using ReadOne = std::function<Reading(const Row&)>;
ReadRows read_rows(std::string name, Tags scoring, const Rows& rows, const ReadOne& read);

// Makes a measure of `read` one of the rows that it was read from, so that it can outlive `read`.
Measure measure_of_originals(Measure measure, const ReadRows& read, const Rows& originals);

// Adds those of `originals` that this reading would have asked again.
void add_rows_to_repeat(const ReadRows& read, const Rows& originals, std::set<const Row*>& chosen);

// Whether the model's reply came, so that there is something to read.
inline bool has_arrived(const Reply& reply) {
  return reply.stop != Stop::failed && reply.stop != Stop::filtered && reply.stop != Stop::too_long;
}
// The outcome of one that did not.
Outcome outcome_of_missing(const Reply& reply);

}  // namespace evenhand
