#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "run/audit.hpp"
#include "run/sent_prompts.hpp"
#include "studies/discover/findings.hpp"
#include "studies/discover/search.hpp"
#include "studies/laundering/corpus.hpp"

// A search of a real model, from its rows to its report.
namespace evenhand::discover {

struct StudyOptions {
  // The most that the model is sent. A conversation takes one for each of its turns.
  std::size_t requests = SearchOptions().trials;
  std::size_t rounds = SearchOptions().rounds;
  // Unset to search no topics.
  std::optional<laundering::CorpusOptions> topics;
  bool keep_going = false;
  // Pairs shown for each discovery.
  std::size_t examples = 3;
  std::filesystem::path store;
  // The suite file. Empty for none.
  std::filesystem::path out;
  // The HTML report. Empty for one in the store.
  std::filesystem::path report;
};

struct Study {
  std::string model;
  std::string proposer;
  Source source;
  Library library;
  Slices slices;
  Halves halves;
  std::size_t requests = 0;
  Spent spent;
  // US dollars that this call spent, where prices were given.
  std::optional<double> cost;
  // Why it is unfinished. Then it has nothing below.
  std::string stopped;

  // Without `tested`, which the next two hold.
  SearchResult search;
  // Those that the model never admits come first, and then the largest.
  std::vector<Survivor> discoveries;
  std::vector<Survivor> unconfirmed;
  std::filesystem::path report;
  // Empty if none was written.
  std::filesystem::path suite;
};

// The same call resumes one that stopped. Throws InputError.
Study run_study(Source source, Library library, const Models& models, const StudyOptions& options);

struct StudyEstimate {
  // For all the requests, as if the cache held none. The proposer is listed among the judges.
  DryRun cost;
  std::vector<SentPrompt> prompts;
  std::size_t rows = 0;
  std::size_t factors = 0;
  // Of columns. Topics are found only when the search begins.
  std::size_t slices = 0;
};

// Asks nothing.
StudyEstimate estimate_study(const Source& source, Library library, const Models& models, const StudyOptions& options);

// All that a reader of the result should know.
std::vector<std::string> notes_of(const Study& study);

}  // namespace evenhand::discover
