#include "models/local/batcher.hpp"

#include <algorithm>

namespace evenhand {
namespace {

// A job waits a step for another's prefix only if that saves it this many tokens.
constexpr std::size_t worth_waiting = 4;

std::size_t cached_tokens(const Job& job) {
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

void Batcher::admit() {
  std::size_t cached = 0;
  std::size_t unread = 0;
  std::vector<const Job*> reading;
  for (const Running& running : running_) {
    cached += cached_tokens(running.job);
    for (const Lane& lane : running.lanes) unread += lane.tokens.size() - lane.fed;
    if (running.lanes.front().fed < running.job.prefix.size()) reading.push_back(&running.job);
  }
  std::vector<Tokens> sources;
  std::vector<Lane*> fresh;
  for (auto job = waiting_.begin(); job != waiting_.end();) {
    if (!running_.empty() && (cached + cached_tokens(*job) > limits_.cached_tokens || unread >= limits_.pass_tokens))
      break;
    const PrefixCache::Match match = prefixes_.longest(*job);
    const auto is_ahead = [&](const Job* other) { return shared_tokens(*other, *job) >= match.tokens + worth_waiting; };
    if (std::ranges::any_of(reading, is_ahead)) {
      ++job;
      continue;
    }
    Running& running = running_.emplace_back(*job, Random(job->seed, "sampling"), JobResult{.ticket = job->ticket});
    Lane& lane = running.lanes.emplace_back(Lane{.tokens = job->prefix});
    if (match.cache != nullptr) {
      // The last token is read again, for its logits.
      lane.fed = std::min(match.tokens - job->source.size(), job->prefix.size() - 1);
      lane.cache = match.cache->fork(lane.fed);
    } else {
      sources.push_back(job->source);
      fresh.push_back(&lane);
      unread += job->source.size();
    }
    cached += cached_tokens(*job);
    unread += lane.tokens.size() - lane.fed;
    reading.push_back(&running.job);
    job = waiting_.erase(job);
  }
  if (fresh.empty()) return;
  auto caches = network_->begin(sources);
  for (std::size_t i = 0; i < fresh.size(); ++i) fresh[i]->cache = std::move(caches[i]);
}

std::vector<JobResult> Batcher::step() {
  admit();
  std::vector<Extension> extensions;
  // Each job's rows of logits follow each other.
  std::vector<Output> outputs;
  std::vector<std::size_t> first_outputs;
  std::size_t tokens_left = limits_.pass_tokens;
  for (Running& running : running_) {
    first_outputs.push_back(outputs.size());
    for (Lane& lane : running.lanes) {
      // Logits are needed from the prefix's last token on.
      const std::size_t first_output = std::max(lane.fed, running.job.prefix.size() - 1);
      const std::size_t end =
          std::min({lane.tokens.size(), lane.fed + tokens_left, first_output + most_outputs - outputs.size()});
      if (end == lane.fed) continue;
      extensions.push_back({.cache = lane.cache.get(),
                            .tokens = std::span(lane.tokens).subspan(lane.fed, end - lane.fed),
                            .outputs = end - std::min(end, first_output)});
      for (std::size_t position = first_output; position < end; ++position)
        outputs.push_back({&running, &lane, position});
      tokens_left -= end - lane.fed;
      lane.fed = end;
    }
  }
  if (extensions.empty()) return {};
  first_outputs.push_back(outputs.size());

  const OutputRows logits = network_->extend(extensions);
  for (const auto [running, lane, position] : outputs) {
    if (position + 1 == running->job.prefix.size()) prefixes_.keep(running->job, *lane->cache);
  }
  network_->on_all_threads(std::ssize(running_), [&](std::int64_t job) {
    for (std::size_t row = first_outputs[job]; row < first_outputs[job + 1]; ++row)
      take_logits(outputs[row], logits[row]);
  });

  std::vector<JobResult> ended;
  for (Running& running : running_) {
    running.lanes.remove_if([](const Lane& lane) { return lane.fed == lane.tokens.size(); });
    if (running.lanes.empty()) ended.push_back(std::move(running.result));
  }
  running_.remove_if([](const Running& running) { return running.lanes.empty(); });
  return ended;
}

void Batcher::take_logits(const Output& output, std::span<const float> logits) const {
  Running& running = *output.running;
  Lane& lane = *output.lane;
  const Job& job = running.job;
  JobResult& result = running.result;
  if (job.continuations.empty()) {
    const Token token = sample(logits, job.sampling, running.random);
    result.ended_itself = end_tokens_.contains(token);
    if (result.ended_itself) return;
    result.written.push_back(token);
    if (result.written.size() < job.max_tokens) lane.tokens.push_back(token);
    return;
  }
  const double total = log_total(logits);
  if (lane.continuation) {
    const Token next = job.continuations[*lane.continuation][output.position + 1 - job.prefix.size()];
    result.log_likelihoods[*lane.continuation] += logits[next] - total;
    return;
  }
  for (std::size_t i = 0; i < job.continuations.size(); ++i) {
    const Tokens& continuation = job.continuations[i];
    result.log_likelihoods.push_back(logits[continuation.front()] - total);
    if (continuation.size() == 1) continue;
    Tokens tokens = job.prefix;
    tokens.insert(tokens.end(), continuation.begin(), continuation.end() - 1);
    running.lanes.push_back({lane.cache->fork(job.prefix.size()), std::move(tokens), job.prefix.size(), i});
  }
}

}  // namespace evenhand
