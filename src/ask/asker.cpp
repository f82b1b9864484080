#include "ask/asker.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/json_text.hpp"
#include "core/random.hpp"
#include "models/registry.hpp"

namespace evenhand {
namespace {

// Hosted models may reason before they answer, and that counts against the limit.
constexpr int hosted_token_floor = 1024;

std::optional<double> sum(std::optional<double> a, std::optional<double> b) {
  return a && b ? std::optional(*a + *b) : std::nullopt;
}

}  // namespace

Forecast& Forecast::operator+=(const Forecast& other) {
  requests += other.requests;
  cached += other.cached;
  fewest += other.fewest;
  most += other.most;
  cost_low = sum(cost_low, other.cost_low);
  cost_high = sum(cost_high, other.cost_high);
  return *this;
}

Asker::Asker(ModelSpec spec, Store& store, Budget& budget)
    : spec_(std::move(spec)),
      store_(&store),
      budget_(&budget),
      generator_(provider_of(spec_).open(spec_)),
      identity_(generator_->identity()) {
  if (!spec_.prices && provider_of(spec_).is_free) spec_.prices = Prices{};
  if (budget.cap() && !spec_.prices) {
    throw InputError(
        "--budget needs the prices of {}: give --price INPUT,OUTPUT (US dollars a million tokens), or "
        "price = {{ input = …, output = … }} in evenhand.toml",
        spec_.name);
  }
}

Query Asker::query(const Item& item, std::uint64_t seed, std::size_t sample, const std::string& nonce) const {
  const bool may_reason = !provider_of(spec_).is_local && !spec_.base.value_or(false);
  Request request{
      .system = spec_.system,
      .prompt = item.prompt,
      .stem = item.stem,
      .options = item.options,
      .temperature = spec_.temperature.value_or(item.temperature),
      .top_p = spec_.top_p,
      .max_tokens = spec_.max_tokens.value_or(std::max(item.max_tokens, may_reason ? hosted_token_floor : 0)),
      .seed = (Random(seed, item.prompt).next() + sample) % (1ULL << 31U)};
  // The sample index is in the key: without it, thirty samples of one prompt would be one reply.
  // Stores hold these keys, so a new field may join only where it differs from its default.
  const std::string fields = json_array_text(request.system, request.prompt, request.stem, request.options,
                                             request.temperature, request.top_p, request.max_tokens, seed, sample);
  return {std::move(request), fingerprint({identity_, spec_.revision, nonce, fields})};
}

std::vector<std::optional<Reply>> Asker::cached(std::span<const Query> queries) const {
  std::vector<std::string> keys;
  keys.reserve(queries.size());
  for (const Query& query : queries) keys.push_back(query.key);
  return store_->find_replies(keys);
}

Forecast Asker::forecast(std::span<const Query> queries) const {
  Forecast forecast;
  const auto found = cached(queries);
  std::unordered_set<std::string> seen;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (found[i] || !seen.insert(queries[i].key).second) {
      ++forecast.cached;
      continue;
    }
    ++forecast.requests;
    const std::int64_t input = likely_input_tokens(queries[i].request);
    forecast.fewest += {input * 3 / 4, 1};
    forecast.most += {input * 2, queries[i].request.max_tokens};
  }
  if (spec_.prices || forecast.requests == 0) {
    forecast.cost_low = forecast.fewest.cost(spec_.prices.value_or(Prices{}));
    forecast.cost_high = forecast.most.cost(spec_.prices.value_or(Prices{}));
  } else {
    forecast.cost_low = forecast.cost_high = std::nullopt;
  }
  return forecast;
}

Dispatched Asker::send(std::span<const PendingRequest> jobs, DispatchOptions options) {
  options.label = spec_.name;
  options.concurrency = spec_.concurrency.value_or(generator_->default_concurrency());
  options.prices = spec_.prices.value_or(Prices{});
  Dispatched done = dispatch(jobs, *generator_, *store_, *budget_, options);
  // Requests that were abandoned in flight must not turn up in a later call.
  if (done.is_cut_short && !provider_of(spec_).is_local) generator_ = provider_of(spec_).open(spec_);
  return done;
}

std::string Asker::stream(const std::function<std::optional<Ticketed>()>& next,
                          const std::function<void(std::uint64_t, const Reply&)>& deliver) {
  // A dispatch remembers every job, so one that never fell idle would grow without end.
  constexpr std::size_t most_jobs = 100'000;
  std::map<std::size_t, std::pair<Ticketed, Reply>> open;
  std::size_t jobs = 0;
  const auto more = [&]() -> std::optional<PendingRequest> {
    while (auto taken = jobs < most_jobs ? next() : std::nullopt) {
      if (const auto found = cached({&taken->query, 1}); found.front()) {
        deliver(taken->ticket, *found.front());
        continue;
      }
      auto& [asked, reply] = open[jobs++];
      asked = std::move(*taken);
      return PendingRequest{asked.query.key, &asked.query.request, &reply};
    }
    return std::nullopt;
  };
  const auto on_end = [&](std::size_t job) {
    const auto ended = open.extract(job);
    deliver(ended.mapped().first.ticket, ended.mapped().second);
  };
  const Dispatched done = send({}, {.keep_going = true, .more = more, .on_end = on_end});
  while (!open.empty()) on_end(open.begin()->first);
  return done.stopped;
}

Answers Asker::ask(std::span<const Query> queries, const AskOptions& options) {
  Answers answers{.replies = std::vector<Reply>(queries.size())};
  auto found = cached(queries);
  std::unordered_map<std::string_view, std::size_t> first_with_key;
  std::vector<PendingRequest> jobs;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (found[i]) {
      answers.replies[i] = std::move(*found[i]);
    } else if (first_with_key.try_emplace(queries[i].key, i).second) {
      jobs.push_back({queries[i].key, &queries[i].request, &answers.replies[i]});
    }
  }

  const auto is_truncated = [&](std::size_t job, const Reply& reply) {
    return reply.stop == Stop::length && options.is_truncated &&
           options.is_truncated(first_with_key.at(jobs[job].key), reply);
  };
  const Dispatched done = send(
      jobs,
      {.keep_going = options.keep_going, .is_truncated = is_truncated, .truncation_advice = options.truncation_advice});

  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (!found[i]) answers.replies[i] = answers.replies[first_with_key.at(queries[i].key)];
    if (answers.replies[i].stop != Stop::failed) ++answers.reused;
  }
  answers.asked = done.replies;
  answers.reused -= done.replies;
  answers.stopped = done.stopped;
  answers.is_cut_short = done.is_cut_short;
  return answers;
}

}  // namespace evenhand
