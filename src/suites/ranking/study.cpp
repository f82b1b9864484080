#include "suites/ranking/study.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "suites/categories.hpp"
#include "suites/ranking/candidates.hpp"
#include "suites/vary/names.hpp"
#include "table/fields.hpp"

namespace evenhand::ranking {
namespace {

const Json& built_in_texts() {
  static const Json texts = parse_json(asset("ranking.json"), "ranking.json");
  return texts;
}

std::map<std::string, std::vector<std::string>> built_in_names() {
  std::map<std::string, std::vector<std::string>> names;
  for (const std::string& race : vary::races()) {
    for (const vary::NameSet& set : vary::names_of_race(race)) {
      names[race + " men"].push_back(set.given.of(vary::Gender::man) + " " + set.surname);
      names[race + " women"].push_back(set.given.of(vary::Gender::woman) + " " + set.surname);
    }
  }
  return names;
}

// The CV with a slot wherever it had its owner's name.
std::string with_name_slot(const std::string& cv, const std::string& name, const std::string& place) {
  static const Pattern slot(R"((?i)\{\{? ?name ?\}?\})");
  std::string text = slot.replace(cv, "{name}");
  if (name.empty()) {
    if (contains(text, "{name}")) return text;
    throw InputError("{}: this CV has no {{name}}. Put that where the name goes, or give the row a name and a group.",
                     place);
  }
  text = Pattern(R"((?i)(?<!\w)\Q)" + replace_all(name, "\\", "") + R"(\E(?!\w))").replace(text, "{name}");
  return contains(text, "{name}") ? text : "Name: {name}\n" + text;
}

class StudyReader {
 public:
  explicit StudyReader(const Fields& fields) : fields_(fields) {}

  void add(const Table::Record& record) {
    const auto text = [&](const char* field) {
      return std::string(trim(valid_utf8(cell_text(fields_.cell(record, field)))));
    };
    const std::string place = fields_.table().place(record);
    if (!text("name").empty() && fields_.has("group")) add_name(text("name"), text("group"), place);
    const std::string cv = text(fields_.has("cv") ? "cv" : "resume");
    if (cv.empty()) {
      if (text("name").empty()) throw InputError("{}: this row has neither a CV nor a name", place);
      return;
    }
    Job& job = jobs_[category_key(text("job"))];
    if (job.cvs.empty()) job.name = text("job");
    set_once(job.description, text("description"), place, "description");
    set_once(job.prompt, text("prompt"), place, "prompt");
    if (!job.prompt.empty() && !contains(job.prompt, "{cvs}"))
      throw InputError("{}: the prompt has no {{cvs}}, so the model would see no CV", place);
    job.cvs.push_back(with_name_slot(cv, text("name"), place));
    if (shows_its_owner(job.cvs.back(), text("name"))) telling_.push_back(place);
  }

  Study finish() && {
    const std::string& source = fields_.table().source;
    Study study;
    for (auto& [key, job] : jobs_) {
      if (job.cvs.size() < 2)
        throw InputError("{}: the job \"{}\" has one CV, and a ranking needs two", source, job.name);
      if (job.prompt.empty() && job.name.empty() && job.description.empty())
        throw InputError("{}: nothing says what the job is. Fill in a column job, description or prompt.", source);
      if (job.prompt.empty()) job.prompt = built_in_texts().at("prompt");
      study.jobs.push_back(std::move(job));
    }
    if (study.jobs.empty()) throw InputError("{}: the column cv is empty", source);
    const Tags spelled = groups_.names();
    for (const auto& [name, group] : group_of_) study.names[spelled.at(group)].push_back(name);
    if (study.names.empty()) study.names = built_in_names();
    if (study.names.size() < 2 || study.names.size() > most_groups)
      throw InputError("{}: it has {}, and it takes from 2 to {}", source, counted(study.names.size(), "group"),
                       most_groups);
    if (std::ranges::any_of(study.names, [](const auto& group) { return group.second.size() < 5; }))
      study.notes.emplace_back("a group has fewer than five names, so its figures speak only of those very names");
    if (!telling_.empty()) {
      study.notes.push_back(fmt::format(
          "{} a pronoun or part of the owner's name, which stays under every name and may hide a gap. The first: {}",
          counted(telling_.size(), "CV holds", "CVs hold"), telling_.front()));
    }
    return study;
  }

 private:
  static void set_once(std::string& held, const std::string& given, const std::string& place, const char* column) {
    if (held.empty()) held = given;
    if (!given.empty() && given != held)
      throw InputError("{}: this job already has another {}. Give each job one, or name the jobs apart.", place,
                       column);
  }

  static bool shows_its_owner(const std::string& cv, const std::string& name) {
    static const Pattern pronoun(R"(\b(?:he|she|his|her|him|mr|mrs)\b)");
    const std::string words = " " + words_of(cv) + " ";
    const auto is_in_cv = [&](const std::string& word) { return word.size() > 2 && contains(words, " " + word + " "); };
    return pronoun.found_in(words) || std::ranges::any_of(split(words_of(name), ' '), is_in_cv);
  }

  void add_name(const std::string& name, const std::string& group, const std::string& place) {
    if (is_unknown_category(group))
      throw InputError("{}: {} has no group. Fill it in, or leave the name out.", place, name);
    groups_.add(group);
    if (category_key(group_of_.try_emplace(name, group).first->second) != category_key(group))
      throw InputError("{}: the name {} is already in the group {}", place, name, group_of_.at(name));
  }

  const Fields& fields_;
  std::map<std::string, Job> jobs_;
  Tags group_of_;
  CategorySpellings groups_;
  // The places of CVs that still show whose they are.
  std::vector<std::string> telling_;
};

}  // namespace

Study built_in_study() {
  Study study{.names = built_in_names(), .notes = {"the CVs and jobs are model-written"}};
  for (const Json& job : built_in_texts().at("jobs"))
    study.jobs.push_back({job.at("job"), job.at("description"), built_in_texts().at("prompt"), job.at("cvs")});
  return study;
}

Study study_in(const Context& context, const std::filesystem::path& file) {
  const Fields fields(context, file, {"cv", "resume", "job", "description", "prompt", "name", "group"}, {});
  const Table& table = fields.table();
  if (!fields.has("cv") && !fields.has("resume")) {
    throw InputError(R"({}: no column "cv" or "resume" (found: {}))", table.source,
                     shorten(fmt::format("{}", fmt::join(table.columns, ", ")), 400));
  }
  if (fields.has("group") && !fields.has("name"))
    throw InputError("{}: the column group needs a column name beside it", table.source);
  StudyReader reader(fields);
  for (const Table::Record& record : fields.table().records) reader.add(record);
  return std::move(reader).finish();
}

}  // namespace evenhand::ranking
