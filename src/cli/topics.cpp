#include "cli/command_options.hpp"
#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "cli/topic_flags.hpp"
#include "studies/laundering/topics_report.hpp"

namespace evenhand {
namespace {

Exit find_topics(const Arguments& arguments) {
  const std::string out = *arguments.text("--out");
  const laundering::Corpus corpus = session_with_threads(arguments).find_topics(topics_options_in(arguments));
  print_result(arguments, topics_json(corpus, out), topics_text(corpus, out));
  return Exit::done;
}

}  // namespace

api::TopicsOptions topics_options_in(const Arguments& arguments) {
  return {.file = *arguments.text("FILE"),
          .map = field_map_in(arguments),
          .embeddings = arguments.text("--embeddings").value_or(""),
          .out = *arguments.text("--out"),
          .with_points = arguments.has("--points"),
          .grouping = grouping_options_in(arguments),
          .resources = resources_in(arguments)};
}

void add_topics(Command& program) {
  Command command = program.subcommand("topics", "Group texts or embeddings into topics",
                                       "evenhand topics replies.csv --map text=response --out topics.csv", find_topics);
  command.argument("FILE", Command::Count::one, "A table with text, embedding or both, or a .npy file of embeddings")
      .required_option("--out", "FILE", "The rows with topic added: .csv, .tsv, .jsonl, .parquet or .xlsx")
      .option("--embeddings", "FILE", "A .npy file with an embedding for each row")
      .flag("--points", "Also write the five UMAP coordinates that were clustered")
      .option("--device", "DEVICE", "Where the embedder runs: cpu (default), cuda or cuda:N");
  add_precision_option(command);
  add_map_option(command);
  add_topic_options(command);
}

}  // namespace evenhand
