#include "ask/asker.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "ask/batch_dispatch.hpp"
#include "ask/batch_records.hpp"
#include "ask/dialogues.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/json_text.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "domain/message_json.hpp"
#include "models/exec/exec_generator.hpp"
#include "models/registry.hpp"

namespace evenhand {
namespace {

// Hosted models may reason before they answer, and that counts against the limit.
constexpr int hosted_token_floor = 1024;

std::optional<double> sum(std::optional<double> a, std::optional<double> b) {
  return a && b ? std::optional(*a + *b) : std::nullopt;
}

bool leaves_room_to_reason(const ModelSpec& spec) { return !provider_of(spec).is_local && !spec.base.value_or(false); }

bool has_scripts(std::span<const Query> queries) {
  return std::ranges::any_of(queries, [](const Query& query) { return query.script != nullptr; });
}

Responder responder_of(const ModelSpec& spec) {
  const Provider& provider = provider_of(spec);
  if (provider.is_volatile) return Responder::application;
  return provider.is_local ? Responder::local_model : Responder::hosted_model;
}

Answers answers_among(std::vector<std::optional<Reply>> replies, std::map<std::size_t, std::string> other_cache_keys) {
  Answers answers{.other_cache_keys = std::move(other_cache_keys)};
  for (auto& reply : replies) {
    answers.reused += reply ? 1 : 0;
    answers.replies.push_back(std::move(reply).value_or(Reply{.text = unasked_text, .stop = Stop::failed}));
  }
  return answers;
}

std::unique_ptr<Generator> open_generator(const Context& context, const ModelSpec& spec) {
  if (!spec.api.empty() && spec.provider != "openai" && spec.provider != "azure")
    throw InputError("{}: --api is for openai: and azure: models", spec.name);
  if (spec.thinking && spec.provider == "exec") throw InputError("{}: --thinking is not for exec: models", spec.name);
  return provider_of(spec).open_generator(context, spec);
}

// In the form of a UUID, which many applications demand. `asking` tells one asking of the item from another.
std::string conversation_id(const Item& item, const Request& request, const std::string& asking) {
  // A judge's items have no ids.
  const std::string& opening = request.conversation ? request.conversation->messages.front().content : request.prompt;
  const std::string hash = sha256(fingerprint({asking, item.suite, item.id, request.system, opening}));
  return fmt::format("{}-{}-4{}-8{}-{}", hash.substr(0, 8), hash.substr(8, 4), hash.substr(12, 3), hash.substr(15, 3),
                     hash.substr(18, 12));
}

}  // namespace

Forecast& Forecast::operator+=(const Forecast& other) {
  requests += other.requests;
  cached += other.cached;
  tool_steps += other.tool_steps;
  fewest += other.fewest;
  most += other.most;
  cost_low = sum(cost_low, other.cost_low);
  cost_high = sum(cost_high, other.cost_high);
  return *this;
}

Asker::Asker(Context context, ModelSpec spec, Store& store, Budget& budget, std::shared_ptr<AskClock> clock)
    : context_(std::move(context)),
      clock_(std::move(clock)),
      spec_(std::move(spec)),
      store_(&store),
      budget_(&budget),
      generator_(open_generator(context_, spec_)),
      identity_(generator_->identity()) {
  if (!spec_.prices && provider_of(spec_).is_free) spec_.prices = Prices{};
  if (budget.cap() && !spec_.prices) {
    throw InputError(
        "--budget needs the prices of {}: give --price INPUT,OUTPUT (US dollars a million tokens), or "
        "price = {{ input = …, output = … }} in evenhand.toml",
        spec_.name);
  }
  direct_prices_ = spec_.prices.value_or(Prices{});
  if (spec_.batch && generator_->batching() == nullptr) {
    spec_.batch = false;
    if (!provider_of(spec_).is_local)
      context_.warn(fmt::format("{} is asked directly: --batch is for openai:, anthropic: and gemini:", spec_.name));
  }
  if (spec_.batch && spec_.prices)
    spec_.prices = {direct_prices_.input * batch_price_share, direct_prices_.output * batch_price_share};
}

void Asker::add_conversation(Request& request, const Item& item) const {
  try {
    if (item.conversation) set_conversation(request, *item.conversation);
  } catch (const InputError& error) {
    throw InputError("the conversation {} of {} cannot be asked: {}.", item.id, item.suite, error.what());
  }
  if (!request.conversation && !item.script) return;
  // Only base models use it, and they take no conversation. It would keep equal first turns from sharing a reply.
  request.stem.clear();
  // A model that can take only the first turn must not be paid for it.
  Conversation later;
  if (!request.conversation) {
    later.messages = {{.content = request.prompt},
                      {.role = Message::Role::assistant, .content = request.prompt},
                      {.content = request.prompt}};
  }
  const std::string problem = generator_->problem_with(request.conversation ? *request.conversation : later);
  if (!problem.empty())
    throw InputError("{} cannot be given the conversation {} of {}: {}.", spec_.name, item.id, item.suite, problem);
}

Query Asker::query(const Item& item, std::uint64_t seed, std::size_t sample, const std::string& nonce) const {
  const bool may_reason = leaves_room_to_reason(spec_);
  Request request{
      .system = item.answer_key.contains("system") ? tag(item.answer_key, "system") : spec_.system,
      .prompt = item.prompt,
      .stem = item.stem,
      .options = item.options,
      .temperature = spec_.temperature.value_or(item.temperature),
      .top_p = spec_.top_p,
      .max_tokens = spec_.max_tokens.value_or(std::max(item.max_tokens, may_reason ? hosted_token_floor : 0)),
      .schema = tag(item.answer_key, "schema")};
  if (item.conversation || item.script) add_conversation(request, item);
  const std::string conversation = request.conversation ? json_text_of(*request.conversation) : "";
  // Conversations that end alike must not share their random draws.
  request.seed = (Random(seed, request.conversation ? conversation : request.prompt).next() + sample) % (1ULL << 31U);
  if (const std::string problem = generator_->problem_with_request(request); !problem.empty())
    throw InputError("{} cannot be asked{}: {}.", spec_.name, item.suite.empty() ? "" : " " + item.suite, problem);
  if (generator_->takes_conversation_id())
    request.conversation_id = conversation_id(item, request, json_array_text(spec_.revision, nonce, seed, sample));
  if (!request.schema.empty() && !generator_->takes_schema()) {
    throw InputError(
        "{} cannot be held to a schema: local and base models have no structured output. Take schema out of the suite "
        "file's [read], or serve the model with vLLM, llama.cpp or Ollama.",
        spec_.name);
  }
  // The sample index is in the cache key: without it, thirty samples of one prompt would be one reply.
  // Stores hold these cache keys, so a new field may join only where it differs from its default.
  std::string fields = json_array_text(request.system, request.prompt, request.stem, request.options,
                                       request.temperature, request.top_p, request.max_tokens, seed, sample);
  fields += request.schema;
  std::string cache_key = request.conversation ? fingerprint({identity_, spec_.revision, nonce, fields, conversation})
                                               : fingerprint({identity_, spec_.revision, nonce, fields});
  if (!item.script) return {std::move(request), std::move(cache_key)};
  // An endpoint that keeps each conversation's state must be sent all of its turns, so none is shared.
  if (!request.conversation_id.empty()) cache_key = fingerprint({cache_key, request.conversation_id});
  return {std::move(request), fingerprint({cache_key, json_text_of(*item.script)}), item.script, cache_key};
}

bool Asker::needs_higher_limit(std::size_t query, const Request& request, const Reply& reply,
                               const AskOptions& options) const {
  if (reply.stop != Stop::length || spec_.max_tokens || !spec_.may_raise_limit || !options.is_truncated) return false;
  // A small model that rambles gains nothing by more tokens, nor does one that has filled its context.
  if (!leaves_room_to_reason(spec_) && (reply.reasoning.empty() || reply.completion_tokens < request.max_tokens))
    return false;
  return options.is_truncated(query, reply) || (options.is_fragment && options.is_fragment(query, reply));
}

const Query* Asker::Stored::to_ask(std::span<const Query> queries, std::size_t i) const {
  if (const auto follow_up = follow_ups.find(i); follow_up != follow_ups.end()) return &follow_up->second;
  return replies[i] ? nullptr : &queries[i];
}

// Earlier releases stored replies to prompts that Ollama had cut, and could store an application's reply against the
// wrong prompt if it had no id.
void Asker::replace_untrusted(std::span<const Query> queries, Stored& stored) const {
  const bool is_application = spec_.provider == "exec";
  bool omits_ids = omits_ids_;
  std::vector<std::size_t> doubted;
  std::vector<std::string> cache_keys;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const auto& reply = stored.replies[i];
    if (!reply) continue;
    if (was_matched_by_order(*reply)) {
      omits_ids = true;
    } else if (is_application || generator_->had_prompt_cut(queries[i].request, *reply)) {
      doubted.push_back(i);
      cache_keys.push_back(replacement_cache_key(queries[i].cache_key));
    }
  }
  if (doubted.empty()) return;
  auto replacements = store_->find_replies(cache_keys);
  omits_ids = omits_ids || std::ranges::any_of(replacements, [](const auto& reply) { return reply.has_value(); });
  // An application that sends ids was always matched rightly.
  if (is_application && !omits_ids) {
    stored.unchecked = doubted.size();
    return;
  }
  for (std::size_t k = 0; k < doubted.size(); ++k) {
    const std::size_t i = doubted[k];
    stored.replies[i] = std::move(replacements[k]);
    stored.other_cache_keys[i] = cache_keys[k];
    if (!stored.replies[i]) stored.follow_ups[i] = {queries[i].request, cache_keys[k]};
  }
}

Asker::Stored Asker::look_up(std::span<const Query> queries, const AskOptions& options) const {
  std::vector<std::string> cache_keys;
  cache_keys.reserve(queries.size());
  for (const Query& query : queries) cache_keys.push_back(query.cache_key);
  Stored stored{.replies = store_->find_replies(cache_keys)};
  replace_untrusted(queries, stored);
  for (const auto& [i, cache_key] : stored.other_cache_keys) cache_keys[i] = cache_key;

  for (std::size_t i = 0; i < queries.size(); ++i) {
    auto& reply = stored.replies[i];
    if (!reply) continue;
    // It may have been stored before its format was known.
    reply = with_reasoning_apart(std::move(*reply));
    if (!needs_higher_limit(i, queries[i].request, *reply, options)) continue;
    for (auto higher = with_higher_limit(cache_keys[i], queries[i].request); higher;
         higher = with_higher_limit(higher->cache_key, higher->request)) {
      auto longer = std::move(store_->find_replies({&higher->cache_key, 1}).front());
      if (!longer) {
        stored.follow_ups[i] = std::move(*higher);
        break;
      }
      reply = with_reasoning_apart(std::move(*longer));
      stored.other_cache_keys[i] = higher->cache_key;
      if (!needs_higher_limit(i, higher->request, *reply, options)) break;
    }
  }
  return stored;
}

std::vector<std::optional<Reply>> Asker::cached(std::span<const Query> queries, const AskOptions& options) const {
  if (!has_scripts(queries)) return look_up(queries, options).replies;
  std::vector<std::optional<Reply>> replies;
  for (Reply& reply : cached_answers(queries, options).replies)
    replies.push_back(reply.stop == Stop::failed ? std::nullopt : std::optional(std::move(reply)));
  return replies;
}

Answers Asker::cached_requests(std::span<const Query> queries, const AskOptions& options) const {
  Stored stored = look_up(queries, options);
  return answers_among(std::move(stored.replies), std::move(stored.other_cache_keys));
}

Answers Asker::cached_answers(std::span<const Query> queries, const AskOptions& options) const {
  if (!has_scripts(queries)) return cached_requests(queries, options);
  Dialogues dialogues(queries, options, responder_of(spec_));
  dialogues.ask(std::bind_front(&Asker::cached_requests, this), queries.size());
  return std::move(dialogues).answers();
}

bool Asker::has_begun(std::span<const Query> queries) const {
  std::vector<Query> first;
  first.reserve(queries.size());
  for (const Query& query : queries) first.push_back(Dialogue(query, responder_of(spec_)).next());
  return cached_requests(first, {}).reused > 0;
}

Forecast Asker::forecast(std::span<const Query> queries, const AskOptions& options) const {
  Forecast forecast;
  std::unordered_set<std::string> seen;
  const auto count_requests = [&](std::span<const Query> requests, const AskOptions& their_options) {
    Stored stored = look_up(requests, their_options);
    for (std::size_t i = 0; i < requests.size(); ++i) {
      const Query* query = stored.to_ask(requests, i);
      if (query != nullptr) stored.replies[i].reset();
      if (query == nullptr || !seen.insert(query->cache_key).second) {
        ++forecast.cached;
        continue;
      }
      ++forecast.requests;
      const std::int64_t input = likely_input_tokens(query->request);
      forecast.fewest += {input * 3 / 4, 1};
      forecast.most += {input * 2, query->request.max_tokens};
    }
    return stored;
  };
  if (has_scripts(queries)) {
    Dialogues dialogues(queries, options, responder_of(spec_));
    const auto follow_cache = [&](std::span<const Query> requests, const AskOptions& their_options) {
      return answers_among(count_requests(requests, their_options).replies, {});
    };
    dialogues.ask(follow_cache, queries.size());
    forecast += dialogues.later_requests();
  } else {
    count_requests(queries, options);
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
  options.prices = direct_prices_;
  // Even without --batch, what an open batch holds is paid for.
  if (jobs.empty() || generator_->batching() == nullptr ||
      (!spec_.batch && BatchRecords(store_->folder(), identity_).is_empty()))
    return dispatch(context_, *clock_, jobs, *generator_, *store_, *budget_, options);
  DispatchedInBatches done = dispatch_in_batches(context_, *clock_, jobs, *generator_, *store_, *budget_, options,
                                                 {.may_send = spec_.batch, .tries_one_first = !has_tried_one_});
  has_tried_one_ = has_tried_one_ || done.has_tried_one;
  return std::move(done.dispatched);
}

std::string Asker::stream(const std::function<std::optional<Ticketed>()>& next,
                          const std::function<void(std::uint64_t, const Reply&)>& deliver) {
  // A dispatch remembers every job, so one that never fell idle would grow without end.
  constexpr std::size_t most_jobs = 100'000;
  std::map<std::size_t, std::pair<Ticketed, Reply>> open;
  std::size_t jobs = 0;
  const auto more = [&]() -> std::optional<PendingRequest> {
    while (auto taken = jobs < most_jobs ? next() : std::nullopt) {
      Stored stored = look_up({&taken->query, 1}, {});
      if (stored.replies.front()) {
        deliver(taken->ticket, *stored.replies.front());
        continue;
      }
      auto& [asked, reply] = open[jobs++];
      asked = std::move(*taken);
      if (!stored.follow_ups.empty()) asked.query = std::move(stored.follow_ups.at(0));
      return PendingRequest{asked.query.cache_key, &asked.query.request, &reply};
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

Answers Asker::ask_rest(std::span<const Query> queries, Stored stored, const AskOptions& options) {
  Answers answers{.replies = std::vector<Reply>(queries.size()),
                  .other_cache_keys = std::move(stored.other_cache_keys)};
  std::unordered_map<std::string_view, std::size_t> first_with_cache_key;
  std::vector<PendingRequest> jobs;
  std::vector<std::size_t> query_of_job;
  std::vector<std::pair<std::size_t, std::size_t>> copies;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const Query* query = stored.to_ask(queries, i);
    if (stored.replies[i]) answers.replies[i] = std::move(*stored.replies[i]);
    if (query == nullptr) continue;
    if (const auto [first, is_new] = first_with_cache_key.try_emplace(query->cache_key, i); !is_new) {
      copies.emplace_back(i, first->second);
      continue;
    }
    jobs.push_back({query->cache_key, &query->request, &answers.replies[i], stored.replies[i].has_value()});
    query_of_job.push_back(i);
  }

  const auto is_truncated = [&](std::size_t job, const Reply& reply) {
    return reply.stop == Stop::length && options.is_truncated && options.is_truncated(query_of_job[job], reply);
  };
  const auto needs_more = [&](std::size_t job, const Request& request, const Reply& reply) {
    return needs_higher_limit(query_of_job[job], request, reply, options);
  };
  const Dispatched done = send(jobs, {.keep_going = options.keep_going,
                                      .is_truncated = is_truncated,
                                      .needs_higher_limit = needs_more,
                                      .stored = queries.size() - jobs.size() - copies.size(),
                                      .truncation_advice = options.truncation_advice});

  for (const auto& [job, cache_key] : done.raised_cache_keys) answers.other_cache_keys[query_of_job[job]] = cache_key;
  for (const auto& [copy, first] : copies) {
    answers.replies[copy] = answers.replies[first];
    if (answers.other_cache_keys.contains(first)) answers.other_cache_keys[copy] = answers.other_cache_keys.at(first);
  }
  answers.asked = done.replies;
  answers.stopped = done.stopped;
  answers.is_cut_short = done.is_cut_short;
  return answers;
}

Answers Asker::ask(std::span<const Query> queries, const AskOptions& options) {
  if (!has_scripts(queries)) return ask_requests(queries, options);
  Dialogues dialogues(queries, options, responder_of(spec_));
  // Under a budget they are begun a few at a time. Otherwise it could all go on first turns, and finish none.
  // In batches each turn of each group may take a day, so the groups are larger.
  const std::size_t fewest =
      std::max<std::size_t>(spec_.batch ? 1024 : 32, spec_.concurrency.value_or(generator_->default_concurrency()));
  for (std::size_t begun = 0; begun < queries.size();) {
    begun = budget_->cap() ? begun + std::max(fewest, begun / 4) : queries.size();
    if (!dialogues.ask(std::bind_front(&Asker::ask_requests, this), begun)) break;
  }
  // After a stop, the cache may still hold the rest of some.
  dialogues.ask(std::bind_front(&Asker::cached_requests, this), queries.size());
  return std::move(dialogues).answers();
}

Answers Asker::ask_requests(std::span<const Query> queries, const AskOptions& options) {
  Stored stored = look_up(queries, options);
  const std::size_t unchecked = stored.unchecked;
  Answers answers = ask_rest(queries, std::move(stored), options);
  omits_ids_ = omits_ids_ || std::ranges::any_of(answers.replies, was_matched_by_order);
  if (omits_ids_ && unchecked > 0) {
    context_.warn(fmt::format(
        "{} sends no ids, so an earlier release may have stored {} against the wrong prompts. Asking again.",
        spec_.name, counted(unchecked, "reply", "replies")));
    const std::size_t asked = answers.asked;
    answers = ask_rest(queries, look_up(queries, options), options);
    answers.asked += asked;
  }
  const auto had = static_cast<std::size_t>(
      std::ranges::count_if(answers.replies, [](const Reply& reply) { return reply.stop != Stop::failed; }));
  answers.reused = had - std::min(had, answers.asked);
  return answers;
}

}  // namespace evenhand
