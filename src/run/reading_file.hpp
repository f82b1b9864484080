#pragma once

#include <string>
#include <vector>

#include "domain/read_step.hpp"
#include "run/judge_file.hpp"

// Reading a user's file of replies by all three steps, outside any run.
namespace evenhand {

struct FileReadings {
  // Each row's options.
  std::vector<std::vector<std::string>> options;
  // Each label is the option that was read, or empty.
  Judgements judged;
  std::vector<ReadStep> steps;
};

// A row's options are in its field `options`, as a list or parted by "|"; or else they are `labels`. Throws InputError.
FileReadings read_file_of_replies(const Fields& fields, const std::vector<std::string>& labels, Panel& panel);
// The option that people found in each row: its text or its letter, or "no answer". Throws InputError on any other.
std::vector<std::string> readings_by_people(const Fields& fields, const std::vector<std::string>& labels);

// `with_verdicts`, and the column `read_by`.
Table with_readings(Table table, const FileReadings& readings);

// Without a field `group`, the groups are the steps. An unread reply counts as unjudged, unless people found no answer
// in it either.
JudgeCheck check_readings(const Fields& fields, std::vector<std::string> labels, FileReadings readings);

}  // namespace evenhand
