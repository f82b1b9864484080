#include <cstdlib>

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/model_options.hpp"
#include "cli/output.hpp"
#include "cli/topic_options.hpp"
#include "studies/laundering/topic_file.hpp"
#include "studies/laundering/topics_report.hpp"

namespace evenhand {
namespace {

Exit find_topics(const Arguments& arguments) {
  Workspace workspace(arguments);
  const laundering::TopicFileOptions options{.file = *arguments.text("FILE"),
                                             .map = workspace.field_map(),
                                             .embeddings = arguments.text("--embeddings").value_or(""),
                                             .out = *arguments.text("--out"),
                                             .with_points = arguments.has("--points"),
                                             .corpus = corpus_options(arguments, workspace)};
  const laundering::Corpus corpus = laundering::write_topics(legacy_context(), options);
  print_result(arguments, topics_json(corpus, options.out), topics_text(corpus, options.out));
  return Exit::done;
}

}  // namespace

void add_topic_options(Command& command) {
  command.option("--min-size", "N", "Fewest texts that make a topic (default 10)")
      .option("--neighbours", "N", "The size of UMAP's neighbourhoods (default 15)")
      .option("--embedder", "hf:ID", "A sentence-transformers model (default: all-MiniLM-L6-v2)")
      .option("--threads", "N", "Default: all cores. The result is the same for any number")
      .option("--seed", "N", "Default 0");
}

laundering::CorpusOptions corpus_options(const Arguments& arguments, Workspace& workspace) {
  laundering::CorpusOptions options{.store = workspace.store().folder()};
  topics::TopicOptions& topics = options.topics;
  topics.min_size = arguments.whole("--min-size", 2, 100'000).value_or(topics.min_size);
  topics.neighbours = arguments.whole("--neighbours", 3, 200).value_or(topics.neighbours);
  topics.threads = arguments.whole("--threads", 1, 4096).value_or(0);
  topics.seed = workspace.selection_options().seed;
  // libtorch reads this when it loads.
  if (topics.threads > 0) setenv("OMP_NUM_THREADS", std::to_string(topics.threads).c_str(), 1);
  if (const auto name = arguments.text("--embedder")) {
    const ModelSpec model = workspace.config().model(*name);
    if (model.provider != "hf") throw InputError("--embedder: expected hf:ID or hf:DIR, not {}", model.name);
    options.embedder = {model.id, model.revision};
  }
  options.embedder.compute = compute_in(arguments);
  return options;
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
