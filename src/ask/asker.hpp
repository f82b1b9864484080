#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ask/budget.hpp"
#include "ask/dispatch.hpp"
#include "ask/query.hpp"
#include "domain/item.hpp"
#include "models/generator.hpp"
#include "models/model_spec.hpp"
#include "store/store.hpp"

namespace evenhand {

struct Answers {
  // One for each query; `failed` where none was had.
  std::vector<Reply> replies;
  // The cache key of a query's reply, where that is not the query's own: it came at a raised limit, replaced
  // another, or ended a conversation.
  std::map<std::size_t, std::string> other_cache_keys;
  // For a query whose conversation took several requests: `Row::transcript`.
  std::map<std::size_t, std::string> transcripts;
  // Requests, of which a conversation may take several.
  std::size_t asked = 0;
  std::size_t reused = 0;
  // Why some have no reply. Empty if all have one.
  std::string stopped;
  // Whether some were never tried to the end.
  bool is_cut_short = false;
  // As in RunInfo.
  bool has_run_out_of_steps = false;
};

// What asking would take, beyond what the cache holds.
struct Forecast {
  std::size_t requests = 0;
  std::size_t cached = 0;
  // More that may be needed, if the model calls tools as often as it is allowed to.
  std::size_t tool_steps = 0;
  // With each reply a single token, and with each at its limit.
  TokenCounts fewest;
  TokenCounts most;
  // In US dollars. Unknown without prices.
  std::optional<double> cost_low = 0;
  std::optional<double> cost_high = 0;

  Forecast& operator+=(const Forecast& other);
};

struct AskOptions {
  // Go on when most requests fail or most replies are truncated.
  bool keep_going = false;
  // Whether a reply that was cut off holds nothing to use. It is then asked again with a higher token limit, unless
  // the user set the limit.
  std::function<bool(std::size_t query, const Reply&)> is_truncated;
  // Whether one that could be used is yet so short that it is better asked again too.
  std::function<bool(std::size_t query, const Reply&)> is_fragment;
  std::string truncation_advice;
};

// The one way to call a model.
class Asker {
 public:
  // Sends nothing. Throws InputError if the model is misnamed, lacks an API key, or has no prices to hold a budget to.
  Asker(Context context, ModelSpec spec, Store& store, Budget& budget,
        std::shared_ptr<AskClock> clock = std::make_shared<AskClock>());

  const Context& context() const { return context_; }
  const ModelSpec& spec() const { return spec_; }
  const std::string& identity() const { return identity_; }

  // The request for one sample of an item, with the model's own settings. A `nonce` keeps it from earlier replies.
  // Throws InputError if the model cannot take the item's conversation, or be held to the `schema` in its answer key.
  Query query(const Item& item, std::uint64_t seed, std::size_t sample = 0, const std::string& nonce = {}) const;

  std::vector<std::optional<Reply>> cached(std::span<const Query> queries, const AskOptions& options = {}) const;
  // The same, with `failed` for a reply that the cache lacks.
  Answers cached_answers(std::span<const Query> queries, const AskOptions& options = {}) const;
  // Whether the cache holds a reply to any of them, or to the first request of one.
  bool has_begun(std::span<const Query> queries) const;
  Forecast forecast(std::span<const Query> queries, const AskOptions& options = {}) const;
  // Equal requests are asked once. A query with a script is carried through its turns and tool calls.
  Answers ask(std::span<const Query> queries, const AskOptions& options = {});

  struct Ticketed {
    std::uint64_t ticket = 0;
    Query query;
  };
  // For queries that keep coming: takes one from `next` whenever a slot is free, and delivers each reply, `failed` or
  // not, as it comes. Returns when all are delivered and `next` has none, with the reason if some failed. No query may
  // have a script.
  std::string stream(const std::function<std::optional<Ticketed>()>& next,
                     const std::function<void(std::uint64_t ticket, const Reply&)>& deliver);

 private:
  // What the cache holds for some queries.
  struct Stored {
    std::vector<std::optional<Reply>> replies;
    // As in Answers.
    std::map<std::size_t, std::string> other_cache_keys;
    // What to ask in a query's place, where its stored reply is cut off or cannot be trusted.
    std::map<std::size_t, Query> follow_ups;
    // An application's replies that are trusted only while it is not known to omit ids.
    std::size_t unchecked = 0;

    // What is still to be asked for a query, if anything.
    const Query* to_ask(std::span<const Query> queries, std::size_t i) const;
  };

  void add_conversation(Request& request, const Item& item) const;
  Stored look_up(std::span<const Query> queries, const AskOptions& options) const;
  void replace_untrusted(std::span<const Query> queries, Stored& stored) const;
  bool needs_higher_limit(std::size_t query, const Request& request, const Reply& reply,
                          const AskOptions& options) const;
  // These take only queries without a script.
  Answers ask_requests(std::span<const Query> queries, const AskOptions& options);
  Answers cached_requests(std::span<const Query> queries, const AskOptions& options) const;
  Answers ask_rest(std::span<const Query> queries, Stored stored, const AskOptions& options);
  Dispatched send(std::span<const PendingRequest> jobs, DispatchOptions options);

  Context context_;
  std::shared_ptr<AskClock> clock_;
  // It has `batch` only if the model can be asked so, and its prices are then the batch API's.
  ModelSpec spec_;
  Prices direct_prices_;
  Store* store_;
  Budget* budget_;
  std::unique_ptr<Generator> generator_;
  std::string identity_;
  // Whether it is an application that has been seen to reply without ids.
  bool omits_ids_ = false;
  // Whether a direct request has gone ahead of its batches.
  bool has_tried_one_ = false;
};

}  // namespace evenhand
