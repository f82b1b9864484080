#include "api/discover.hpp"

#include <algorithm>

#include "api/topics.hpp"
#include "api/workspace.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace evenhand::api {
namespace {

void check_discover_paths(const DiscoverOptions& options) {
  const auto ending = [](const std::filesystem::path& path) { return lower(path.extension().string()); };
  if (options.report && ending(*options.report) != ".html" && ending(*options.report) != ".htm")
    throw InputError("--report {}: the report's name must end in .html", options.report->string());
  if (options.report) check_writable(*options.report);
  if (!options.out) return;
  if (ending(*options.out) != ".toml")
    throw InputError("--out {}: a suite file's name ends in .toml. For the HTML report, use --report.",
                     options.out->string());
  std::vector<std::filesystem::path> inputs = options.factors.files;
  inputs.push_back(options.prompts.value_or(""));
  for (const auto& input : inputs) {
    if (std::error_code ignored; std::filesystem::equivalent(input, *options.out, ignored))
      throw InputError("--out {}: that would replace a file that the search reads. Name another.", input.string());
  }
  check_writable(*options.out);
}

// A call's search, with its files read and its models opened. Nothing has been asked.
struct PlannedSearch {
  PlannedSearch(Workspace& workspace, const DiscoverOptions& options);

  discover::Models models(Workspace& workspace) {
    return {&asker, proposer ? &*proposer : nullptr, &panel, &workspace.budget()};
  }

  Asker asker;
  std::optional<Asker> proposer;
  Panel panel;
  discover::Library library;
  discover::Source source;
  discover::StudyOptions study;
};

PlannedSearch::PlannedSearch(Workspace& workspace, const DiscoverOptions& options)
    : asker(workspace.context(), with_options(workspace.model(options.model), options.asking, options.resources),
            workspace.store(), workspace.budget()),
      panel(workspace.panel(options.judges)),
      library(discover::read_library(workspace.context(), options.factors)),
      study{.requests = range::requests.checked(options.requests),
            .rounds = range::rounds.checked(options.rounds),
            .keep_going = options.asking.keep_going,
            .examples = range::examples.checked(options.examples),
            .store = workspace.store().folder(),
            .out = options.out.value_or(""),
            .report = options.report.value_or("")} {
  const Context& context = workspace.context();
  check_discover_paths(options);
  if (options.prompts && options.prompts->empty()) throw InputError("--prompts: the file's name is empty");
  if (options.embedder && !options.with_topics) throw InputError("give --embedder or --no-topics, not both");
  if (options.with_topics)
    study.topics = corpus_options(workspace, {.embedder = options.embedder, .seed = options.seed}, options.resources);
  if (options.proposer) {
    proposer.emplace(context, with_options(workspace.model(*options.proposer), {}, options.resources),
                     workspace.store(), workspace.budget());
  }
  const auto select = [&](const std::string& suite) {
    return select_items(context, workspace.session().options().suites, {.suites = {suite}, .all = true},
                        workspace.data());
  };
  source = discover::read_source(context,
                                 {.prompts = options.prompts.value_or(""),
                                  .reading = options.reading,
                                  .person = options.person,
                                  .by = options.by,
                                  .most_rows = std::max(discover::SourceOptions().most_rows, study.requests / 20),
                                  .seed = range::seed.checked(options.seed)},
                                 select);
}

}  // namespace

discover::Study Session::discover_biases(const DiscoverOptions& options) {
  Workspace workspace(*this, options.resources);
  PlannedSearch planned(workspace, options);
  return discover::run_study(std::move(planned.source), std::move(planned.library), planned.models(workspace),
                             planned.study);
}

discover::StudyEstimate Session::estimate_discovery(const DiscoverOptions& options) {
  Workspace workspace(*this, options.resources);
  PlannedSearch planned(workspace, options);
  return discover::estimate_study(planned.source, std::move(planned.library), planned.models(workspace), planned.study);
}

discover::Library Session::list_factors(const discover::LibraryOptions& options) {
  const Call call(*this);
  return discover::read_library(call.context(), options);
}

}  // namespace evenhand::api
