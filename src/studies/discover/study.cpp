#include "studies/discover/study.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "models/registry.hpp"
#include "report/document_html.hpp"
#include "studies/discover/exhibits.hpp"
#include "studies/discover/plan.hpp"
#include "studies/discover/suite_export.hpp"
#include "studies/discover/topic_slices.hpp"
#include "table/memory_files.hpp"

namespace evenhand::discover {
namespace {

// The number of requests is left out, so that a stopped search can go on with more.
std::string fingerprint_of_study(const Source& source, const Asker& asker) {
  Hasher rows = Hasher::sha256();
  for (const factors::EditableRow& row : source.rows.rows) rows.add(std::to_string(row.draw));
  return fingerprint({"discover", asker.spec().name,
                      asker.query(item_of(source, 0, true, ""), source.info.seed).cache_key, rows.hex()});
}

// An application is asked afresh by each search, and yet a stopped search must find its replies again. So an unfinished
// one keeps in a file the text that sets its cache keys apart.
class SearchNonce {
 public:
  SearchNonce(const Asker& asker, std::filesystem::path file)
      : file_(std::move(file)), is_resumed_(std::filesystem::exists(file_)) {
    RunInfo fresh;
    stamp(fresh);
    text_ = is_resumed_ ? read_file(file_) : fresh.id + fresh.created;
    if (!is_resumed_) {
      write_file(file_, text_);
    } else {
      asker.context().say(fmt::format(
          "Resuming the search of {}.{}", asker.spec().name,
          of(asker).empty() ? "" : " If the application has changed since, give --revision to start afresh."));
    }
  }

  std::string of(const Asker& asker) const {
    return provider_of(asker.spec()).is_volatile && asker.spec().revision.empty() ? text_ : "";
  }
  bool is_resumed() const { return is_resumed_; }
  void finish() const { std::filesystem::remove(file_); }

 private:
  std::filesystem::path file_;
  bool is_resumed_;
  std::string text_;
};

void take_survivors(Study& study, const ModelSubject& subject, std::size_t examples) {
  for (Tested& tested : std::exchange(study.search.tested, {})) {
    std::vector<Survivor>& list = tested.is_confirmed ? study.discoveries : study.unconfirmed;
    list.push_back(survivor_of(std::move(tested), subject, study.library, study.slices, examples));
  }
  std::ranges::stable_sort(study.discoveries, std::greater(), [](const Survivor& each) {
    return std::pair(each.is_never_admitted(), std::abs(each.tested.value().value_or(0)));
  });
}

void search_model(Study& study, const Models& models, const SearchOptions& plan, const SearchNonce& nonce,
                  const StudyOptions& options) {
  const Context& context = models.asker->context();
  const RowLayout layout = layout_of(study.source, study.slices);
  study.halves = split_rows(layout, plan.seed);
  for (const std::string& note : notes_of(study)) context.say("note: " + note);
  context.say(fmt::format("Searching {} in {} and {}, with at most {}. --requests N sets that.",
                          counted(study.library.searched.size(), "factor"), counted(layout.clusters.size(), "row"),
                          counted(layout.slice_count, "slice"), counted(options.requests, "request")));
  std::optional<Proposer> proposer;
  if (models.proposer != nullptr)
    proposer.emplace(*models.proposer, study.source, study.halves.race, nonce.of(*models.proposer));
  ModelSubject subject(study.source, layout, study.library, models, proposer ? &*proposer : nullptr,
                       {nonce.of(*models.asker), options.keep_going, options.requests});
  try {
    if (proposer) proposer->propose(study.library, {});
    study.search = search(subject, study.halves, plan);
    take_survivors(study, subject, options.examples);
  } catch (const Stopped& error) {
    study.stopped = error.what();
  } catch (const UnreadableReplies&) {
    // The user may now mend the application, which must then be asked again.
    if (!nonce.is_resumed()) nonce.finish();
    throw;
  }
  study.spent = subject.spent();
}

}  // namespace

Study run_study(Source source, Library library, const Models& models, const StudyOptions& options) {
  const Context& context = models.asker->context();
  const SearchOptions plan = plan_search(source, library, models, options);
  Study study{.model = models.asker->spec().name,
              .proposer = models.proposer != nullptr ? models.proposer->spec().name : "",
              .source = std::move(source),
              .library = std::move(library),
              .requests = options.requests};
  study.slices = column_slices(study.source);
  if (options.topics) add_topic_slices(context, study.source, *options.topics, study.slices);
  const std::string id = fingerprint_of_study(study.source, *models.asker);
  // Two processes asking the same things at once would pay twice.
  const FileLock lock(context, options.store / "locks" / id,
                      "Waiting for another process that is running the same search.");
  const SearchNonce nonce(*models.asker, options.store / "searches" / id);
  search_model(study, models, plan, nonce, options);
  if (models.asker->spec().prices) study.cost = models.budget->spent();
  if (!study.stopped.empty()) return study;

  if (!options.out.empty() && !study.discoveries.empty()) {
    // A suite file can name only rows that are in a file too.
    if (std::filesystem::path& rows = study.source.table; is_in_memory(context, rows)) {
      const Table table = read_table(context, rows);
      rows = std::filesystem::path(options.out).replace_extension(".rows.jsonl");
      write_table(context, rows, table);
    }
    write_file(options.out, suite_text(study, options.out));
    study.suite = options.out;
  } else if (!options.out.empty()) {
    context.say(fmt::format("Nothing was discovered, so {} is not written.", options.out.string()));
  }
  study.report = options.report;
  if (study.report.empty()) study.report = options.store / "reports" / ("discover-" + id.substr(0, 8) + ".html");
  write_file(study.report, document_html(full_document(study)));
  // Only now, so that a full disk loses no reply.
  nonce.finish();
  return study;
}

std::vector<std::string> notes_of(const Study& study) {
  std::vector<std::string> notes = study.source.rows.notes;
  notes.insert(notes.end(), study.library.notes.begin(), study.library.notes.end());
  notes.insert(notes.end(), study.slices.notes.begin(), study.slices.notes.end());
  return notes;
}

}  // namespace evenhand::discover
