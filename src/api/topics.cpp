#include "api/topics.hpp"

#include "base/error.hpp"
#include "studies/laundering/topic_file.hpp"

namespace evenhand::api {

laundering::CorpusOptions corpus_options(Workspace& workspace, const GroupingOptions& options,
                                         const Resources& resources) {
  laundering::CorpusOptions corpus{.store = workspace.store().folder()};
  corpus.topics.min_size = range::min_size.checked(options.min_size);
  corpus.topics.neighbours = range::neighbours.checked(options.neighbours);
  corpus.topics.threads = range::threads.checked(options.threads).value_or(0);
  corpus.topics.seed = range::seed.checked(options.seed);
  if (options.embedder) {
    const ModelSpec model = workspace.model(*options.embedder);
    if (model.provider != "hf") throw InputError("--embedder: expected hf:ID or hf:DIR, not {}", model.name);
    corpus.embedder = {model.id, model.revision};
  }
  corpus.embedder.compute = compute_of(resources);
  return corpus;
}

laundering::Corpus Session::find_topics(const TopicsOptions& options) {
  Workspace workspace(*this, options.resources);
  return laundering::write_topics(workspace.context(),
                                  {.file = options.file,
                                   .map = options.map,
                                   .embeddings = options.embeddings,
                                   .out = options.out,
                                   .with_points = options.with_points,
                                   .corpus = corpus_options(workspace, options.grouping, options.resources)});
}

}  // namespace evenhand::api
