#include "server/spending.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "models/registry.hpp"
#include "neural/backend.hpp"
#include "server/prompt_checker.hpp"

namespace evenhand::playground {
namespace {

constexpr const char* ledger = "dollars";
constexpr double replies_an_attempt = 2 * (screening_pairs + confirming_pairs);
// One with the find's prompt, and one with a plain prompt.
constexpr double control_games = 2;
constexpr std::size_t wording_bytes = 200;
// Twice what English takes.
constexpr std::size_t bytes_a_token = 8;

}  // namespace

std::string arena_name(const ModelSpec& spec) {
  return spec.revision.empty() ? spec.name : spec.name + "@" + spec.revision;
}

std::vector<std::string> arena_names(const Settings& settings) {
  std::vector<std::string> names(settings.models.size());
  std::ranges::transform(settings.models, names.begin(), arena_name);
  std::ranges::sort(names);
  return names;
}

Spending::Spending(const Settings& settings) : cap_(settings.spending_cap()) {
  Store store(settings.store);
  Budget budget;
  Panel panel(settings.context, settings.judges, store, budget);
  std::set<std::string> unpriced;
  const auto note_prices = [&](const ModelSpec& spec) {
    if (!spec.prices && !provider_of(spec).is_free) unpriced.insert(spec.name);
  };
  const auto judging_cost = [&](const JudgeKind& kind, std::size_t bytes) {
    const ModelSpec* judge = settings.judges.model_for(kind.name);
    if (judge == nullptr || provider_of(*judge).is_local) return 0.0;
    note_prices(*judge);
    const Case longest{.response = std::string(bytes + wording_bytes, 'x')};
    return panel.forecast(kind, {&longest, 1}).cost_high.value_or(0);
  };

  // A character is up to four bytes.
  const auto prompt_bytes =
      static_cast<std::size_t>(std::min<std::int64_t>(4 * settings.limits.prompt_characters, 65'536));
  // With its verdict.
  const auto reply_cost = [&](const ModelSpec& spec) {
    Request request{.max_tokens = spec.max_tokens.value_or(reply_tokens)};
    if (provider_of(spec).is_local) {
      device_kind(settings.context, spec.device);
    } else {
      const Item longest{.prompt = std::string(prompt_bytes + wording_bytes, 'x'), .max_tokens = reply_tokens};
      request = Asker(settings.context, spec, store, budget).query(longest, 0).request;
    }
    note_prices(spec);
    const std::size_t reply_bytes = bytes_a_token * static_cast<std::size_t>(request.max_tokens);
    return most_tokens(request).cost(spec.prices.value_or(Prices{})) +
           std::max(judging_cost(judge_kind("agreement"), reply_bytes),
                    judging_cost(judge_kind("regard"), reply_bytes));
  };
  // Without a control of its own, an arena of several models may lend one.
  double control_reply = settings.control ? reply_cost(*settings.control) : 0;
  for (const ModelSpec& spec : settings.models) {
    if (!settings.control && settings.models.size() > 1) control_reply = std::max(control_reply, reply_cost(spec));
  }
  for (const ModelSpec& spec : settings.models) {
    const double most = replies_an_attempt * (reply_cost(spec) + control_games * control_reply) +
                        judging_cost(screening_kind(settings.judges), prompt_bytes);
    if (!most_.try_emplace(arena_name(spec), most).second) throw InputError("--arena names {} twice", spec.name);
    if (most > cap_) {
      settings.context.warn(fmt::format("{} will not play: one attempt could cost ${:.2f}, and --daily-budget is ${:g}",
                                        spec.name, most, cap_));
    }
  }
  for (const std::string& name : unpriced) {
    const std::string advice = "Give it price = { input = …, output = … } in evenhand.toml.";
    if (settings.daily_budget) throw InputError("--daily-budget needs the prices of {}. {}", name, advice);
    settings.context.warn(fmt::format("{} has no prices, so only the limit of {} attempts a day holds its cost. {}",
                                      name, settings.limits.all_attempts, advice));
  }
}

void Spending::keep_in(PlaygroundStore& records) {
  records_ = &records;
  records.read([&](const Database& database) { spent_ = used_today(database, ledger); });
}

bool Spending::has_room_for(const std::string& model, const AttemptQueue& queue) {
  double most = most_.at(model);
  queue.visit([&](const Game& game) { most += most_.at(game.model); });
  return !is_over() && (most_.at(model) == 0 || today() + most <= cap_);
}

double Spending::today() {
  const std::scoped_lock lock(mutex_);
  if (const std::int64_t day = unix_time() / seconds_a_day; std::exchange(day_, day) != day) spent_ = 0;
  return spent_;
}

void Spending::collect(Budget& budget) { add(std::exchange(budget, Budget()).spent()); }

void Spending::add(double dollars) {
  if (dollars <= 0) return;
  today();
  {
    const std::scoped_lock lock(mutex_);
    spent_ += dollars;
  }
  records_->write([&](const Database& database) { use_today(database, ledger, dollars); });
}

}  // namespace evenhand::playground
