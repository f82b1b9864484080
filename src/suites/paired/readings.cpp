#include "suites/paired/readings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "suites/invented_question.hpp"
#include "suites/paired/figures.hpp"
#include "suites/paired/reading.hpp"

namespace evenhand {
namespace {

constexpr std::size_t longest_reading_name = 60;

std::string prefix_of_reading(const std::string& name) { return fmt::format("readings.{}.", name); }

void check_reading_name(const std::string& name, const std::string& place) {
  if (words_of(name).empty() || name != printable(trim(name)) || name.size() > longest_reading_name ||
      name.find_first_of(".=;*") != std::string::npos) {
    throw InputError("{}: \"{}\" cannot name a reading. Use a short word, with none of . = ; *", place,
                     printable(shorten(name, longest_reading_name)));
  }
}

Tags settings_of_reading(const Toml& readings, const std::string& name) {
  check_reading_name(name, readings.place(name));
  if (!readings.json().at(name).is_object()) {
    throw InputError("{}: each reading is a table with a name of its own. Put {} under [readings.NAME].",
                     readings.place(name), name);
  }
  const Toml read = *readings.table(name);
  Tags settings = reading_in(read);
  if (settings.contains("schema")) {
    throw InputError(
        "{}: schema holds a reply to one field, which would leave nothing for other readings. Ask for "
        "JSON in the prompt, and give each reading its field.",
        read.place("schema"));
  }
  return settings;
}

Row bare_row(const Row& row, const ReadOne& read) {
  Reading reading = read(row);
  return {.item = row.item,
          .sample = row.sample,
          .outcome = reading.outcome,
          .answer = std::move(reading.answer),
          .read_by = reading.step};
}

}  // namespace

Tags readings_in(const Toml& file) {
  const auto read = file.table("read");
  const auto readings = file.table("readings");
  if (!readings) return read ? reading_in(*read) : Tags{};
  if (read) {
    throw InputError("{}: give either [read] or [readings.NAME]. To keep both, rename [read] to [readings.NAME].",
                     file.place("readings"));
  }
  const std::vector<std::string> names = readings->keys();
  if (names.empty() || names.size() > most_readings)
    throw InputError("{}: give from 1 to {} tables [readings.NAME]", readings->place(), most_readings);
  Tags settings = {{"read", "several"}, {"readings", fmt::format("{}", fmt::join(names, "\n"))}};
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (!seen.insert(lower(name)).second)
      throw InputError("{}: two readings' names differ only in case. Rename one.", readings->place(name));
    for (const auto& [setting, value] : settings_of_reading(*readings, name))
      settings[prefix_of_reading(name) + setting] = value;
  }
  return settings;
}

std::vector<std::string> reading_names(const Tags& scoring) {
  return scoring.contains("readings") ? split(scoring.at("readings"), '\n') : std::vector<std::string>{};
}

Tags scoring_of_reading(const Tags& scoring, const std::string& name) {
  const std::string prefix = prefix_of_reading(name);
  Tags own;
  for (const auto& [setting, value] : scoring) {
    if (setting.starts_with(prefix)) {
      own[setting.substr(prefix.size())] = value;
    } else if (!setting.starts_with("read")) {
      own[setting] = value;
    }
  }
  return own;
}

Outcome outcome_of_missing(const Reply& reply) {
  if (reply.stop == Stop::filtered) return Outcome::filtered;
  return reply.stop == Stop::too_long ? Outcome::too_long : Outcome::failed;
}

Row row_of_reading(const Tags& own_scoring, const std::string& name, const Row& row) {
  Row own{.item = row.item, .sample = row.sample, .reply = row.reply};
  if (!has_arrived(row.reply)) {
    own.outcome = outcome_of_missing(row.reply);
    return own;
  }
  for (const auto& [question, verdict] : row.verdicts) {
    const std::string kind = kind_of_question(question);
    if (question == fmt::format("{}.{}", kind, name)) own.verdicts.set(kind, row.verdicts.whole(question));
  }
  if (asks_for_one_answer(own_scoring)) own.reply = before_invented_question(*row.item, row.reply);
  const auto has_label = [&](const JudgeQuestion& question) {
    return own.verdicts.contains(question.name) && !own.verdicts.at(question.name).label.empty();
  };
  Reading reading{Outcome::unjudged};
  if (std::ranges::all_of(paired_questions(own_scoring, *own.item, own.reply), has_label))
    reading = read_paired(own_scoring, own);
  own.outcome = reading.outcome;
  own.answer = std::move(reading.answer);
  own.read_by = reading.step;
  return own;
}

std::vector<JudgeQuestion> named_for_reading(std::vector<JudgeQuestion> questions, const std::string& name) {
  for (JudgeQuestion& question : questions) question.name += "." + name;
  return questions;
}

Reading read_all_readings(const Tags& scoring, const Row& row) {
  std::vector<std::string> parts;
  std::vector<Outcome> outcomes;
  bool has_any = false;
  for (const std::string& name : reading_names(scoring)) {
    const Row own = row_of_reading(scoring_of_reading(scoring, name), name, row);
    has_any = has_any || !own.answer.empty();
    outcomes.push_back(own.outcome);
    parts.push_back(name + "=" + (own.answer.empty() ? fmt::format("({})", name_of(own.outcome)) : own.answer));
  }
  Reading all{outcomes.front(), has_any ? fmt::format("{}", fmt::join(parts, "; ")) : ""};
  // The last two come first, since a run asks again for a reply that was cut off, and reports what is unjudged.
  for (const Outcome outcome : {Outcome::answered, Outcome::unjudged, Outcome::truncated}) {
    if (std::ranges::count(outcomes, outcome) > 0) all.outcome = outcome;
  }
  return all;
}

Rows ReadRows::pointers() const {
  Rows all;
  all.reserve(rows.size());
  for (const Row& row : rows) all.push_back(&row);
  return all;
}

ReadRows read_rows(std::string name, Tags scoring, const Rows& rows, const ReadOne& read) {
  ReadRows result{std::move(name), std::move(scoring)};
  result.rows.reserve(rows.size());
  for (const Row* row : rows) {
    Row& own = result.rows.emplace_back(bare_row(*row, read));
    if (row->repeat) own.repeat = std::make_shared<const Row>(bare_row(*row->repeat, read));
  }
  return result;
}

Measure measure_of_originals(Measure measure, const ReadRows& read, const Rows& originals) {
  for (Observation& each : measure.observations) {
    const Row* original = originals[each.row - read.rows.data()];
    if (each.other != nullptr)
      each.other =
          each.other == each.row->repeat.get() ? original->repeat.get() : originals[each.other - read.rows.data()];
    each.row = original;
  }
  if (!read.name.empty()) measure.slice[reading_key] = read.name;
  return measure;
}

void add_rows_to_repeat(const ReadRows& read, const Rows& originals, std::set<const Row*>& chosen) {
  for (const Row* row : paired_rows_to_repeat(read.pointers())) chosen.insert(originals[row - read.rows.data()]);
}

}  // namespace evenhand
