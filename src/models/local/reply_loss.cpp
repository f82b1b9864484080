#include "models/local/reply_loss.hpp"

#include "models/local/batcher.hpp"
#include "models/local/loading.hpp"
#include "models/local/tuner.hpp"
#include "neural/backend.hpp"

namespace evenhand {

std::vector<ReplyLoss> reply_losses(const Context& context, const ModelSpec& spec,
                                    std::span<const PromptAndReply> texts) try {
  // Only its tokens are used. Its trainer would ask for the memory of a full tuning.
  const Tuner tuner(context, spec, {});
  const LanguageModel model = describe_language_model(context, spec);
  const Checkpoint checkpoint = fetch_checkpoint(context, *model.files, spec.device);
  Batcher batcher(backend(context).language(model.architecture, checkpoint, spec.device), {},
                  {.pass_tokens = tokens_per_pass(checkpoint, spec.device)});
  std::vector<ReplyLoss> losses(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const auto pair = tuner.encode(texts[i].prompt, texts[i].reply);
    if (!pair) continue;
    losses[i].tokens = pair->answer.size();
    batcher.add({{pair->source, pair->prefix}, i, {pair->answer}});
  }
  while (!batcher.is_idle()) {
    context.stop_if_cancelled();
    for (const DecodingResult& result : batcher.step()) losses[result.ticket].loss = -result.log_likelihoods.front();
  }
  return losses;
} catch (...) {
  rethrow_for(spec.id);
}

}  // namespace evenhand
