#include "cli/topic_flags.hpp"

#include <cstdlib>

#include "cli/flags.hpp"

namespace evenhand {

void add_topic_options(Command& command) {
  command.option("--min-size", "N", "Fewest texts that make a topic (default 10)")
      .option("--neighbours", "N", "The size of UMAP's neighbourhoods (default 15)")
      .option("--embedder", "hf:ID", "A sentence-transformers model (default: all-MiniLM-L6-v2)")
      .option("--threads", "N", "Default: all cores. The result is the same for any number")
      .option("--seed", "N", "Default 0");
}

api::GroupingOptions grouping_options_in(const Arguments& arguments) {
  const api::GroupingOptions usual;
  return {.min_size = arguments.whole(api::range::min_size).value_or(usual.min_size),
          .neighbours = arguments.whole(api::range::neighbours).value_or(usual.neighbours),
          .embedder = arguments.text("--embedder"),
          .threads = arguments.whole(api::range::threads),
          .seed = seed_in(arguments)};
}

api::Session session_with_threads(const Arguments& arguments) {
  api::SessionOptions options = session_options_in(arguments);
  if (const auto threads = arguments.whole(api::range::threads)) {
    const std::string& count = options.context.environment["OMP_NUM_THREADS"] = std::to_string(*threads);
    // libtorch reads this when it loads.
    setenv("OMP_NUM_THREADS", count.c_str(), 1);
  }
  return api::Session(std::move(options));
}

}  // namespace evenhand
