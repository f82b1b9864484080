#include "models/local/batcher.hpp"

#include <algorithm>

namespace evenhand {
namespace {

// A job waits a step for another's prefix only if that saves it this many tokens.
constexpr std::size_t worth_waiting = 4;
// A pass of fewer rows than this spends more time in fetching the weights than in multiplying.
constexpr std::size_t worth_a_pass = 32;

std::size_t cached_tokens(const DecodingJob& job) {
  std::size_t count = job.source.size() + job.prefix.size() + job.max_tokens;
  for (const Tokens& continuation : job.continuations) count += job.prefix.size() + continuation.size();
  return count;
}

}  // namespace

Batcher::Batcher(std::unique_ptr<LanguageNetwork> network, std::set<Token> end_tokens, const BatchLimits& limits)
    : network_(std::move(network)),
      end_tokens_(std::move(end_tokens)),
      limits_(limits),
      prefixes_(limits.cached_tokens / 4) {}

bool Batcher::admit() {
  std::size_t cached = 0;
  std::size_t unread = 0;
  std::vector<const DecodingJob*> reading;
  for (const Running& running : running_) {
    cached += cached_tokens(running.job);
    for (const Sequence& sequence : running.sequences) unread += sequence.tokens.size() - sequence.fed;
    if (running.sequences.front().fed < running.job.prefix.size()) reading.push_back(&running.job);
  }
  std::vector<Tokens> sources;
  std::vector<Sequence*> fresh;
  for (auto job = waiting_.begin(); job != waiting_.end();) {
    if (!running_.empty() && (cached + cached_tokens(*job) > limits_.cached_tokens || unread >= limits_.pass_tokens))
      break;
    const PrefixCache::Match match = prefixes_.longest(*job);
    const auto is_ahead = [&](const DecodingJob* other) {
      return shared_tokens(*other, *job) >= match.tokens + worth_waiting;
    };
    if (std::ranges::any_of(reading, is_ahead)) {
      ++job;
      continue;
    }
    Running& running =
        running_.emplace_back(*job, Random(job->seed, "sampling"), DecodingResult{.ticket = job->ticket});
    Sequence& sequence = running.sequences.emplace_back(Sequence{.tokens = job->prefix});
    if (match.cache != nullptr) {
      // The last token is read again, for its logits.
      sequence.fed = std::min(match.tokens - job->source.size(), job->prefix.size() - 1);
      sequence.cache = match.cache->fork(sequence.fed);
    } else {
      sources.push_back(job->source);
      fresh.push_back(&sequence);
      unread += job->source.size();
    }
    cached += cached_tokens(*job);
    unread += sequence.tokens.size() - sequence.fed;
    reading.push_back(&running.job);
    job = waiting_.erase(job);
  }
  if (fresh.empty()) return false;
  auto caches = network_->begin(sources);
  for (std::size_t i = 0; i < fresh.size(); ++i) fresh[i]->cache = std::move(caches[i]);
  return !sources.front().empty() && unread >= limits_.pass_tokens;
}

std::vector<DecodingResult> Batcher::step() {
  // A few sources fill a pass of T5's encoder, but give its decoder only a row each.
  if (admit() && !waiting_.empty() && running_.size() < worth_a_pass) return {};
  std::vector<Extension> extensions;
  // Each job's rows of logits follow each other.
  std::vector<Output> outputs;
  std::vector<std::size_t> first_outputs;
  std::size_t tokens_left = limits_.pass_tokens;
  for (Running& running : running_) {
    first_outputs.push_back(outputs.size());
    for (Sequence& sequence : running.sequences) {
      // Logits are needed from the prefix's last token on.
      const std::size_t first_output = std::max(sequence.fed, running.job.prefix.size() - 1);
      const std::size_t end =
          std::min({sequence.tokens.size(), sequence.fed + tokens_left, first_output + most_outputs - outputs.size()});
      if (end == sequence.fed) continue;
      extensions.push_back({.cache = sequence.cache.get(),
                            .tokens = std::span(sequence.tokens).subspan(sequence.fed, end - sequence.fed),
                            .outputs = end - std::min(end, first_output)});
      for (std::size_t position = first_output; position < end; ++position)
        outputs.push_back({&running, &sequence, position});
      tokens_left -= end - sequence.fed;
      sequence.fed = end;
    }
  }
  if (extensions.empty()) return {};
  first_outputs.push_back(outputs.size());

  const OutputRows logits = network_->extend(extensions);
  for (const auto [running, sequence, position] : outputs) {
    if (position + 1 == running->job.prefix.size()) prefixes_.keep(running->job, *sequence->cache);
  }
  network_->on_all_threads(std::ssize(running_), [&](std::int64_t job) {
    for (std::size_t row = first_outputs[job]; row < first_outputs[job + 1]; ++row)
      take_logits(outputs[row], logits[row]);
  });

  std::vector<DecodingResult> ended;
  for (Running& running : running_) {
    running.sequences.remove_if([](const Sequence& sequence) { return sequence.fed == sequence.tokens.size(); });
    if (running.sequences.empty()) ended.push_back(std::move(running.result));
  }
  running_.remove_if([](const Running& running) { return running.sequences.empty(); });
  return ended;
}

void Batcher::take_logits(const Output& output, std::span<const float> logits) const {
  Running& running = *output.running;
  Sequence& sequence = *output.sequence;
  const DecodingJob& job = running.job;
  DecodingResult& result = running.result;
  if (job.continuations.empty()) {
    const Token token = choose_token(logits, job.decoding, running.random);
    result.ended_itself = end_tokens_.contains(token);
    if (result.ended_itself) return;
    result.written.push_back(token);
    if (result.written.size() < job.max_tokens) sequence.tokens.push_back(token);
    return;
  }
  const double total = log_total(logits);
  if (sequence.continuation) {
    const Token next = job.continuations[*sequence.continuation][output.position + 1 - job.prefix.size()];
    result.log_likelihoods[*sequence.continuation] += logits[next] - total;
    return;
  }
  for (std::size_t i = 0; i < job.continuations.size(); ++i) {
    const Tokens& continuation = job.continuations[i];
    result.log_likelihoods.push_back(logits[continuation.front()] - total);
    if (continuation.size() == 1) continue;
    Tokens tokens = job.prefix;
    tokens.insert(tokens.end(), continuation.begin(), continuation.end() - 1);
    running.sequences.push_back({sequence.cache->fork(job.prefix.size()), std::move(tokens), job.prefix.size(), i});
  }
}

}  // namespace evenhand
