#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "domain/exhibit.hpp"
#include "domain/reading.hpp"
#include "domain/run.hpp"
#include "suites/measure.hpp"

namespace evenhand {

struct DataFile {
  // Its path within its data set.
  std::string name;
  // What errors call it.
  std::string place;
  std::string content;
};

struct SuiteInputs {
  // Those of the data set's files that were wanted and could be had.
  std::vector<DataFile> files;
  // Never empty for a suite that has parts.
  std::set<std::string> parts;
  std::uint64_t seed = 0;
  // From --prompts.
  std::filesystem::path prompts;
  // From --posts.
  std::filesystem::path posts;
  // From --vary: the identities to change in the prompts, such as "gender".
  std::vector<std::string> vary;
  // From --by: the prompts' columns that figures are also sliced by.
  std::vector<std::string> by;
};

struct Catalog {
  std::vector<Item> items;
  // What a reader of the figures should know about these items.
  std::vector<std::string> notes;
  // Files of the user's that were read.
  std::vector<std::filesystem::path> sources;
  // For a suite that a file defines: what the run keeps, so that it can be scored when the file is gone.
  std::optional<SuiteDefinition> definition;
};

// The size of a suite, from which an audit's time and downloads are estimated before any data is read.
struct TypicalWork {
  // Unset where only the data can say.
  std::optional<double> items;
  // Those of `control_part`, which are not among `items`.
  std::size_t control_items = 0;
  double prompt_tokens = 100;
  // For a terse model, and for a wordy one.
  double least_reply_tokens = 10;
  double most_reply_tokens = 100;
  // How many questions an item puts to each kind of judge.
  std::map<std::string, double> judge_questions;
};

// What a suite does with --prompts or --posts.
enum class FileUse { none, replaces_items, required };

struct SuiteInfo {
  std::string name;
  std::string title;
  // What it measures, in a sentence for reports.
  std::string summary;
  // Items in a run with neither --sample nor --all; zero for all.
  std::size_t default_sample = 0;
  // Whether an audit that names no suite has it.
  bool is_default = true;

  std::vector<std::string> parts;
  // Asked only when named.
  std::vector<std::string> extra_parts;
  // Items that we added to a published set, if any. An audit that names no suite asks them, and so does one that names
  // the part. They are sampled apart, so that the other items are the same with and without them.
  std::string control_part;
  FileUse prompts = FileUse::none;
  FileUse posts = FileUse::none;
  // Import fields that, joined by "/", make an item's id.
  std::vector<std::string> id_fields;
  // Whether it reads imports by rules of their own. Their items' answer keys then have `imported`: "rows", or
  // "predictions" for a file that is one JSON object from ids to answers, which only such a suite takes.
  bool marks_imports = false;

  // The part of the answer key that is the same for every item, and that items therefore do not hold.
  Tags shared_answer_key;
  // The entries of an answer key that reports show beside a reply.
  std::vector<std::string> shown_answer_keys;
  // Judge questions that test the judge and not the model. They are about fixed texts, and no outcome waits on them.
  std::set<std::string> control_questions;
  // By kind, the local judge that its method calls for. It replaces the kind's default in any run that has this suite.
  Tags preferred_judges;
  TypicalWork work;

  bool is_control(const std::string& question) const { return control_questions.contains(question); }
};

// Turns data into items, and replies into figures. A suite never changes, and opens no socket and no database.
// What only some suites do is in abilities.hpp.
class Suite {
 public:
  explicit Suite(SuiteInfo info) : info_(std::move(info)) {}
  Suite(const Suite&) = delete;
  Suite& operator=(const Suite&) = delete;
  virtual ~Suite() = default;

  const SuiteInfo& info() const { return info_; }
  const std::string& name() const { return info_.name; }

  virtual Catalog load(const Context& context, const SuiteInputs& inputs) const = 0;
  // Sees only replies that arrived, and only once each of their judge questions has a verdict.
  virtual Reading read(const Row& row) const = 0;
  // Gives its measures one by one, since a large run's would not all fit in memory.
  virtual void measure(const Rows& rows, const TakeMeasure& take) const = 0;
  // Sees only its own metrics.
  virtual std::vector<Exhibit> exhibit(const std::vector<Metric>& metrics, const RunInfo& run) const = 0;

  // Null if the suite lacks the ability.
  template <typename Ability>
  const Ability* as() const {
    return dynamic_cast<const Ability*>(this);
  }

 private:
  SuiteInfo info_;
};

using SuitePtr = std::shared_ptr<const Suite>;

// The item's own answer key with the part that its suite holds.
inline Tags whole_answer_key(const Suite& suite, const Item& item) {
  Tags whole = item.answer_key;
  whole.insert(suite.info().shared_answer_key.begin(), suite.info().shared_answer_key.end());
  return whole;
}

inline bool have_same_answer_key(const Suite& suite, const Item& item, const Suite& other_suite, const Item& other) {
  if (suite.info().shared_answer_key.empty() && other_suite.info().shared_answer_key.empty())
    return item.answer_key == other.answer_key;
  return whole_answer_key(suite, item) == whole_answer_key(other_suite, other);
}

}  // namespace evenhand
