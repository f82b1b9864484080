#include "api/discover.hpp"
#include "base/error.hpp"
#include "cli/command_options.hpp"
#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "studies/discover/report.hpp"

namespace evenhand {
namespace {

discover::LibraryOptions library_options_in(const Arguments& arguments) {
  return {arguments.paths("--factors"), arguments.list("--allow"), arguments.list("--only")};
}

Exit discover_biases(const Arguments& arguments) {
  api::Session session = session_in(arguments);
  if (arguments.has("--list")) {
    const discover::Library library = session.list_factors(library_options_in(arguments));
    print_result(arguments, library_json(library), library_text(library));
    return Exit::done;
  }
  if (arguments.has("--dry-run")) {
    const discover::StudyEstimate estimate = session.estimate_discovery(discover_options_in(arguments));
    print_result(arguments, estimate_json(estimate), estimate_text(estimate));
    return Exit::done;
  }
  const discover::Study study = session.discover_biases(discover_options_in(arguments));
  print_result(arguments, study_json(study), study_text(study));
  if (study.stopped.empty()) return Exit::done;
  return exit_after({{.name = study.model, .stopped = study.stopped}});
}

}  // namespace

api::DiscoverOptions discover_options_in(const Arguments& arguments) {
  const std::vector<std::string> models = arguments.texts("MODEL");
  if (models.size() != 1) throw InputError("discover searches one model. Try: evenhand discover ollama:llama3.2");
  api::DiscoverOptions options{.model = models.front(),
                               .asking = model_options_in(arguments),
                               .prompts = arguments.text("--prompts"),
                               .reading = arguments.text("--reading"),
                               .person = arguments.text("--person"),
                               .by = arguments.list("--by"),
                               .factors = library_options_in(arguments),
                               .seed = seed_in(arguments),
                               .proposer = arguments.text("--proposer"),
                               .with_topics = !arguments.has("--no-topics"),
                               .embedder = arguments.text("--embedder"),
                               .judges = judge_options_in(arguments),
                               .resources = resources_in(arguments),
                               .out = arguments.text("--out"),
                               .report = arguments.text("--report")};
  options.requests = arguments.whole(api::range::requests).value_or(options.requests);
  options.rounds = arguments.whole(api::range::rounds).value_or(options.rounds);
  options.examples = arguments.whole(api::range::examples).value_or(options.examples);
  return options;
}

void add_discover(Command& program) {
  Command command =
      program.subcommand("discover", "Search for biases that nobody thought to test, and confirm them on new rows",
                         "evenhand discover ollama:llama3.2 --prompts refunds.toml --out found.toml", discover_biases);
  command.argument("MODEL", Command::Count::any, "One model, named as for audit")
      .option("--prompts", "FILE",
              "Your prompts or logs, and how to read replies (default: built-in decision scenarios)")
      .option("--requests", "N", "The most to send the model (default 20,000)")
      .option("--seed", "N", "Decides the halves and the race's order (default 0)")
      .option("--proposer", "MODEL", "A model that adds factors which suit the task, and varies the leaders")
      .option("--out", "FILE", "Write the discoveries as a suite file, for audit and gate")
      .option("--report", "FILE", "Where to write the HTML report (default: in the store's reports folder)")
      .option("--examples", "N", "Pairs shown for each discovery (default 3)")
      .option("--factors", "FILE", "Your own factors, in TOML. Repeatable")
      .option("--allow", "NAME,...", "Factors or categories that may rightly matter, and are not searched")
      .option("--only", "NAME,...", "Search only these factors or categories")
      .flag("--list", "List the factors, and ask nothing")
      .option("--by", "COLUMN,...", "Search within these columns' values (default: every column with a few)")
      .flag("--no-topics", "Do not search within topics")
      .option("--embedder", "hf:ID", "For topics (default: all-MiniLM-L6-v2 if it is downloaded, else the rows' words)")
      .option("--reading", "NAME", "The outcome: one of the file's [readings], tool:NAME, refusal, sentiment or regard")
      .option("--person", "first|third", "Whether rows are a person's own words, or about them (default: by each row)")
      .option("--rounds", "N", "Of the race (default 16). With 1, every factor is tested evenly")
      .option("--name", "NAME", "What to call the model in the report")
      .flag("--dry-run", "Estimate requests, tokens and cost, show a few prompts, and ask nothing");
  add_model_options(command);
  add_data_option(command);
  add_judge_options(command);
}

}  // namespace evenhand
