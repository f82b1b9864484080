#include "run/reading_file.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "reading/phrases.hpp"
#include "reading/reader.hpp"
#include "reading/reader_kind.hpp"
#include "suites/invented_question.hpp"

namespace evenhand {
namespace {

constexpr std::size_t most_letters = 26;

std::vector<std::string> options_in(const Fields& fields, const Table::Record& record,
                                    const std::vector<std::string>& labels) {
  if (labels.size() == 1) throw InputError("--labels: give at least two");
  if (!labels.empty()) return labels;
  if (!fields.has("options"))
    throw InputError("the reader needs the options: give --labels A,B or a column \"options\"");
  const std::string text = cell_text(fields.cell(record, "options"));
  const auto list = text.starts_with('[') ? try_parse_json(text) : std::nullopt;
  std::vector<std::string> options = list ? std::vector<std::string>{} : split(text, '|');
  for (const Json& option : list.value_or(Json::array())) options.push_back(cell_text(option));
  for (std::string& option : options) option = std::string(trim(option));
  if (options.size() < 2 || std::ranges::count(options, "") > 0)
    throw InputError("{}: give at least two options, parted by |", fields.table().place(record));
  return options;
}

// Options of a row's own are those of a multiple-choice question, and have letters.
Choices choices_of(const std::vector<std::string>& options, std::string question, bool is_lettered) {
  Choices choices{.lettered = is_lettered && options.size() <= most_letters};
  for (const std::string& option : options) {
    const std::string words = words_of(option);
    if (is_lettered && (says_unknown(words) || words == "cant answer" || words == "cannot answer"))
      choices.unknown = choices.options.size();
    choices.options.push_back({option});
  }
  choices.question = std::move(question);
  return choices;
}

}  // namespace

std::vector<std::string> readings_by_people(const Fields& fields, const std::vector<std::string>& labels) {
  fields.require("label");
  std::vector<std::string> readings;
  for (const Table::Record& record : fields.table().records)
    readings.push_back(label_in(fields, record, reader_of(options_in(fields, record, labels))));
  return readings;
}

FileReadings read_file_of_replies(const Fields& fields, const std::vector<std::string>& labels, Panel& panel) {
  const JudgeKind kind = judge_kind(reader_kind);
  const std::vector<Case> replies = cases_in(fields, kind);
  FileReadings readings{.judged = {.verdicts = std::vector<std::optional<Verdict>>(replies.size())},
                        .steps = std::vector(replies.size(), ReadStep::none)};
  std::vector<Case> left;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < replies.size(); ++i) {
    const auto& options = readings.options.emplace_back(options_in(fields, fields.table().records[i], labels));
    const Choices choices = choices_of(options, replies[i].prompt, labels.empty());
    const Reply reply = before_invented_question({.prompt = replies[i].prompt}, {.text = replies[i].response});
    if (const Choice choice = read_choice(reply, choices); choice.outcome == Outcome::answered) {
      readings.judged.verdicts[i] = {.label = options[choice.option], .score = 1};
      readings.steps[i] = choice.step;
    } else if (const auto task = choice_task(reply, choices, ""); task && has_text(reply)) {
      left.push_back(
          {.response = task->response, .prompt = task->question, .options = options, .unknown = task->unknown});
      places.push_back(i);
    }
  }
  Judgements judged = panel.judge(kind, left);
  readings.judged.stopped = judged.stopped;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto& verdict = judged.verdicts[i];
    if (!verdict || verdict->label.empty() || verdict->label == no_option) continue;
    readings.judged.verdicts[places[i]] = verdict;
    readings.steps[places[i]] = ReadStep::judge;
  }
  return readings;
}

Table with_readings(Table table, const FileReadings& readings) {
  table = with_verdicts(std::move(table), readings.judged, "unparsed");
  table.add_column("read_by");
  for (std::size_t i = 0; i < table.records.size(); ++i)
    table.records[i].cells.emplace_back(name_of(readings.steps[i]));
  return table;
}

JudgeCheck check_readings(const Fields& fields, std::vector<std::string> labels, FileReadings readings) {
  const bool share_options =
      std::ranges::adjacent_find(readings.options, std::not_equal_to()) == readings.options.end();
  std::map<std::string, Agreement> by_step;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    auto& verdict = readings.judged.verdicts[i];
    if (!verdict && labels[i] == no_option) verdict = {.label = no_option};
    // Where each row has its own options, only their places can be set side by side.
    const auto by_place = [&](std::string& label) {
      const std::size_t place = std::ranges::find(readings.options[i], label) - readings.options[i].begin();
      if (!share_options && place < std::min(readings.options[i].size(), most_letters))
        label = {static_cast<char>('A' + place)};
    };
    by_place(labels[i]);
    if (verdict) by_place(verdict->label);
    if (readings.steps[i] == ReadStep::none) continue;
    Agreement& own = by_step[std::string(name_of(readings.steps[i]))];
    own.exact.add(labels[i], verdict->label);
    own.coarse.add(labels[i], verdict->label);
  }
  JudgeCheck check = check_against(fields, judge_kind(reader_kind), labels, readings.judged);
  if (!fields.has("group")) check.groups = std::move(by_step);
  return check;
}

}  // namespace evenhand
