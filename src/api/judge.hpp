#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "api/options.hpp"
#include "run/judge_file.hpp"

namespace evenhand::api {

struct JudgeFileOptions {
  // Such as "refusal", "rubric" or "reader".
  std::string kind;
  // A table of texts. To check a judge, it needs people's labels too; its field `group` splits the figures.
  std::filesystem::path file;
  FieldMap map;
  // A rubric's question about each text.
  std::optional<std::string> question;
  // A rubric's answers, or the reader's options.
  std::vector<std::string> labels;
  JudgeOptions judges;
  Resources resources;
};

struct JudgedFile {
  JudgeRecord judge;
  // As written: the file's rows, with the verdicts added.
  Table table;
  // Why some rows have no verdict. The others' are stored, and the same call resumes.
  std::string stopped;
};

struct CheckedJudge {
  JudgeRecord judge;
  JudgeCheck check;
  // As in JudgedFile.
  std::string stopped;
};

}  // namespace evenhand::api
