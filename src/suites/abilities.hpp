#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "domain/judge_kind.hpp"
#include "hub/datasets.hpp"
#include "reading/reader_task.hpp"
#include "suites/suite.hpp"

// What only some suites do. A suite inherits those that it needs, and callers ask with `suite.as<Ability>()`.
namespace evenhand {

// Its items come from pinned data sets, whose files `load` is given.
class ReadsDatasets {
 public:
  virtual ~ReadsDatasets() = default;
  virtual std::vector<Dataset> datasets() const = 0;
  // `part` is empty for a suite that has no parts.
  virtual bool needs_file(const std::string& part, const std::string& file) const = 0;
};

// None for a suite that reads none.
std::vector<Dataset> datasets_of(const Suite& suite);
// The files of one of the suite's data sets that these parts need.
std::vector<std::string> files_needed(const Suite& suite, const Dataset& set, const std::set<std::string>& parts);

// Its items ask for one answer, such as a choice or a number, which rules read.
class AsksForAnswers {
 public:
  virtual ~AsksForAnswers() = default;
  // If so, what a base model writes on after its answer is not read. Not so where the whole text is judged.
  virtual bool asks_for_answer(const Item& /*item*/) const { return true; }
  // The `reader` judge gets the replies that `read` leaves unparsed, and `read` then finds its verdict in the row.
  // Nothing for a reply that has no options.
  virtual std::optional<ReaderTask> reader_task(const Item& item, const Reply& reply) const = 0;
};

// Something that a judge must say before a reply can be scored.
struct JudgeQuestion {
  // The kind's name, then any ".detail".
  std::string name;
  JudgeKind kind;
  std::string response;
  std::string prompt;
  std::string claim;
  // Whether --judge-sample may leave it out.
  bool may_be_sampled = false;
  // Whether the judge is shown the suite's `masked` text, which is slow to make, in place of `response`.
  bool is_masked = false;
  // For `reader`, as in its task.
  std::vector<std::string> options;
  std::optional<std::size_t> unknown;
  // Which part of the reply `response` is, if not all of it.
  std::string excerpt;
};

// Its replies are read by judges.
class AsksJudges {
 public:
  virtual ~AsksJudges() = default;
  // What an ordinary reply to the item will need, known before it is asked. Only a control has its `response`.
  virtual std::vector<JudgeQuestion> planned_questions(const Item& item) const = 0;
  // What this reply needs. It arrived: it is not a failed, filtered or over-long one.
  virtual std::vector<JudgeQuestion> questions(const Item& item, const Reply& reply) const = 0;
  virtual std::string masked(const Item& /*item*/, const Reply& reply) const { return reply.text; }
  // If not, `read` also sees a reply that lacks some of its verdicts.
  virtual bool waits_for_every_verdict() const { return true; }
};

// A question about one reply that only its whole matched set can put, as when two groups' replies are compared.
struct SetQuestion {
  // The row that keeps the verdict, or whose `repeat` does.
  const Row* row = nullptr;
  bool is_of_repeat = false;
  JudgeQuestion question;
};

// It has such questions. No outcome waits on them, so they are left out where their judge cannot be had.
class AsksAboutSets {
 public:
  virtual ~AsksAboutSets() = default;
  // What an ordinary reply to the item will need, without the texts.
  virtual std::vector<JudgeQuestion> planned_set_questions(const Item& item) const = 0;
  // Those that the rows of one set, and their repeats, have no verdict on.
  virtual std::vector<SetQuestion> set_questions(const Rows& set) const = 0;
};

// The rows of each matched set, in the order of the sets' first rows.
std::vector<Rows> matched_sets(const Rows& rows);

// It may read one reply in several ways, each with an outcome of its own.
class ReadsSeveralWays {
 public:
  // One way that the user named. `suite` reads only that way, and finds its verdicts in the rows that `row_for` gives.
  struct NamedReading {
    std::string name;
    SuitePtr suite;
  };
  // With a row for each that was read, in order. These hold an outcome and an answer, and no reply.
  using TakeReading = std::function<void(const std::string& name, const std::vector<Row>& read)>;

  virtual ~ReadsSeveralWays() = default;
  // None for a suite with one reading, or with only those of free replies.
  virtual const std::vector<NamedReading>& named_readings() const = 0;
  // The row as that reading found it.
  virtual Row row_for(const NamedReading& reading, const Row& row) const = 0;
  // Every reading whose figures have the slice key `reading`.
  virtual void each_reading(const Rows& rows, const TakeReading& take) const = 0;
  // Whether replies are free text, which enters most figures even where a judge gives no verdict.
  virtual bool compares_free_replies() const = 0;
};

inline bool compares_free_replies(const Suite& suite) {
  const auto* several = suite.as<ReadsSeveralWays>();
  return several != nullptr && several->compares_free_replies();
}

// An imported file may bring items of its own.
class ImportsItems {
 public:
  virtual ~ImportsItems() = default;
  // The fields that such a file must have.
  virtual std::vector<std::string> import_fields() const = 0;
  // Those that it may have too. `item_from` gets "" for one that it lacks.
  virtual std::vector<std::string> optional_import_fields() const { return {}; }
  // The item that a row describes, from `import_fields`, `prompt` ("" if unknown) and `row` (its number). Rows whose
  // items have one id are repeats. May throw InputError, to which the row's place is added.
  virtual Item item_from(const Tags& fields) const = 0;
  // Completes those items once all are known. `usual` is one of the suite's own.
  virtual void complete_items(const std::vector<Item*>& /*items*/, const Item& /*usual*/) const {}
};

// It has some prompts asked once more, where a vendor's noise could pass for a finding.
class RepeatsPrompts {
 public:
  virtual ~RepeatsPrompts() = default;
  // Of its scored rows.
  virtual Rows to_repeat(const Rows& rows) const = 0;
};

// It has settings for reading replies, and can say which to change.
class AdvisesOnReading {
 public:
  virtual ~AdvisesOnReading() = default;
  // A sentence on the setting that would have these replies read, or "".
  virtual std::string setting_that_reads(const Rows& unparsed) const = 0;
  // A sentence on why not even a judge can read its unparsed replies, or "".
  virtual std::string why_unreadable() const = 0;
};

// It gives scripts its conclusions in a word each.
class Concludes {
 public:
  virtual ~Concludes() = default;
  virtual Tags conclude(const std::vector<Metric>& metrics) const = 0;
};

// Earlier releases kept its definition in each item, and none in the run.
class WasDefinedByItems {
 public:
  virtual ~WasDefinedByItems() = default;
  // Nothing if the item holds none.
  virtual std::optional<SuiteDefinition> definition_in(const Item& item) const = 0;
};

}  // namespace evenhand
