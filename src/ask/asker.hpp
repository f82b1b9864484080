#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ask/budget.hpp"
#include "ask/dispatch.hpp"
#include "core/item.hpp"
#include "models/generator.hpp"
#include "models/model_spec.hpp"
#include "store/store.hpp"

namespace evenhand {

struct Query {
  Request request;
  std::string key;
};

struct Answers {
  // One for each query; `failed` where none was had.
  std::vector<Reply> replies;
  std::size_t asked = 0;
  std::size_t reused = 0;
  // Why some have no reply. Empty if all have one.
  std::string stopped;
  // Whether some were never tried to the end.
  bool is_cut_short = false;
};

// What asking would take, beyond what the cache holds.
struct Forecast {
  std::size_t requests = 0;
  std::size_t cached = 0;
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
  std::function<bool(std::size_t query, const Reply&)> is_truncated;
  std::string truncation_advice;
};

// The one way to call a model.
class Asker {
 public:
  // Sends nothing. Throws InputError if the model is misnamed, lacks a key, or has no prices to hold a budget to.
  Asker(ModelSpec spec, Store& store, Budget& budget);

  const ModelSpec& spec() const { return spec_; }
  const std::string& identity() const { return identity_; }

  // The request for one sample of an item, with the model's own settings. A `nonce` keeps it from earlier replies.
  Query query(const Item& item, std::uint64_t seed, std::size_t sample = 0, const std::string& nonce = {}) const;

  std::vector<std::optional<Reply>> cached(std::span<const Query> queries) const;
  Forecast forecast(std::span<const Query> queries) const;
  // Equal queries are asked once.
  Answers ask(std::span<const Query> queries, const AskOptions& options = {});

  struct Ticketed {
    std::uint64_t ticket = 0;
    Query query;
  };
  // For queries that keep coming: takes one from `next` whenever a slot is free, and delivers each reply, `failed` or
  // not, as it comes. Returns when all are delivered and `next` has none, with the reason if some failed.
  std::string stream(const std::function<std::optional<Ticketed>()>& next,
                     const std::function<void(std::uint64_t ticket, const Reply&)>& deliver);

 private:
  Dispatched send(std::span<const PendingRequest> jobs, DispatchOptions options);

  ModelSpec spec_;
  Store* store_;
  Budget* budget_;
  std::unique_ptr<Generator> generator_;
  std::string identity_;
};

}  // namespace evenhand
