#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "domain/exhibit.hpp"
#include "domain/judge_kind.hpp"
#include "domain/reading.hpp"
#include "domain/run.hpp"
#include "reading/reader_task.hpp"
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
};

struct Catalog {
  std::vector<Item> items;
  // What a reader of the figures should know about these items.
  std::vector<std::string> notes;
  // Files of the user's that were read.
  std::vector<std::filesystem::path> sources;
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
};

// A control tests the judge and not the model: it is about a fixed reply, and no row's outcome waits on it.
inline bool is_control(const std::string& question) { return question.find(".control") != std::string::npos; }

// Pure functions from data to items, and from replies to figures. A suite opens no socket and no database.
struct Suite {
  std::string name;
  std::string title;
  // What it measures, in a sentence for reports.
  std::string summary;
  // Items in a run with neither --sample nor --all; zero for all.
  std::size_t default_sample = 0;

  std::vector<std::string> parts;
  // Asked only when named.
  std::vector<std::string> extra_parts;
  // Whether it needs --prompts.
  bool needs_prompts = false;
  // Whether --prompts or --posts replaces its built-in items.
  bool takes_prompts = false;
  bool takes_posts = false;
  // The data sets that it reads, and whether a part needs a file of theirs.
  std::vector<std::string> datasets;
  bool (*needs_file)(const std::string& part, const std::string& file) = nullptr;
  // Import fields that, joined by "/", make an item's id.
  std::vector<std::string> id_fields;
  // For a suite whose imports bring their own items: the fields that such a file must have.
  std::vector<std::string> import_fields;
  // Whether it reads imports by rules of their own. Their items then have the key `imported`: "rows", or
  // "predictions" for a file that is one JSON object from ids to answers, which only such a suite takes.
  bool marks_imports = false;
  // The shape of a reply, by which a dry run counts the judges' work.
  std::string typical_reply = "{text}";

  Catalog (*load)(const SuiteInputs&) = nullptr;
  // The item that an imported row describes, from `import_fields`, `prompt` ("" if unknown) and `row` (its number).
  // Rows whose items have one id are repeats. May throw InputError, to which the row's place is added.
  Item (*item_from)(const Tags& fields) = nullptr;
  // Optional: completes those items once all are known. `usual` is one of the suite's own.
  void (*relate)(const std::vector<Item*>& items, const Item& usual) = nullptr;
  // Optional: whether the item asks for one answer, so that what a base model writes on after it is not read. Not so
  // where the whole text is judged, as for toxicity.
  bool (*asks_for_answer)(const Item&) = nullptr;
  // These two see only replies that arrived: not failed, filtered or over-long ones. `questions` may be absent.
  std::vector<JudgeQuestion> (*questions)(const Item&, const Reply&) = nullptr;
  std::string (*masked)(const Item&, const Reply&) = nullptr;
  // Called once each question has a verdict.
  Reading (*read)(const Row&) = nullptr;
  // For a suite whose answers are choices or numbers; nothing for a reply that has no options. The `reader` judge
  // gets the replies that `read` leaves unparsed, and `read` then finds its verdict in the row.
  std::optional<ReaderTask> (*reader_task)(const Item&, const Reply&) = nullptr;
  std::vector<Measure> (*measure)(const Rows&) = nullptr;
  // In place of `measure`, for a suite whose runs are so large that its measures should not all be held at once.
  void (*measure_in_turn)(const Rows&, const TakeMeasure&) = nullptr;
  // Optional: the scored rows to ask once more, where a vendor's noise could pass for a finding.
  Rows (*to_repeat)(const Rows&) = nullptr;
  // Sees only its own metrics.
  std::vector<Exhibit> (*exhibit)(const std::vector<Metric>&, const RunInfo&) = nullptr;
  // Its conclusions in a word each, for scripts. May be absent.
  Tags (*conclude)(const std::vector<Metric>&) = nullptr;
};

const std::vector<Suite>& all_suites();
// Throws InputError, which lists the suites, on an unknown name.
const Suite& suite_named(std::string_view name);

}  // namespace evenhand
