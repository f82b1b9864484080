#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <random>

#include "ask/asker.hpp"
#include "models/registry.hpp"

namespace evenhand::ask_tests {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

// Waiting moves it on at once.
class FakeClock : public AskClock {
 public:
  Time now() override { return now_; }
  void sleep_until(Time time) override { now_ = std::max(now_, time); }

 private:
  Time now_ = Time(1h);
};

// What a fake model does with one request.
struct Response {
  std::variant<Reply, Fault> value;
  milliseconds latency = 100ms;
  std::optional<milliseconds> pause;
};

inline Response echo(const Request& request) { return {Reply{.text = "re: " + request.prompt}}; }

// A model's behaviour, and a record of all that it was sent.
struct FakeModel {
  struct Sent {
    Request request;
    AskClock::Time at;
    // Counting itself.
    std::size_t in_flight = 0;
  };

  // `tries` counts the requests with this prompt, from 1.
  std::function<Response(const Request&, std::size_t tries)> respond = [](const Request& request, std::size_t) {
    return echo(request);
  };
  std::vector<Sent> sent;
};

class FakeGenerator : public Generator {
 public:
  FakeGenerator(FakeModel& model, FakeClock& clock) : model_(&model), clock_(&clock) {}

  std::string identity() const override { return "fake"; }
  std::size_t default_concurrency() const override { return 4; }
  std::string problem_with(const Conversation& /*conversation*/) const override { return ""; }
  void abandon() override { pending_.clear(); }

  void start(std::size_t ticket, const Request& request) override {
    model_->sent.push_back({request, clock_->now(), pending_.size() + 1});
    const auto tries = std::ranges::count(model_->sent, request.prompt,
                                          [](const FakeModel::Sent& sent) { return sent.request.prompt; });
    Response response = model_->respond(request, tries);
    pending_.emplace(clock_->now() + response.latency,
                     RequestResult{ticket, std::move(response.value), response.pause});
  }

  std::vector<RequestResult> poll(milliseconds wait) override {
    clock_->sleep_until(std::min(clock_->now() + wait, pending_.begin()->first));
    std::vector<RequestResult> ended;
    while (!pending_.empty() && pending_.begin()->first <= clock_->now())
      ended.push_back(std::move(pending_.extract(pending_.begin()).mapped()));
    return ended;
  }

 private:
  FakeModel* model_;
  FakeClock* clock_;
  std::multimap<AskClock::Time, RequestResult> pending_;
};

// An empty store, and askers of one fake model.
class WithFakeModel : public testing::Test {
 protected:
  WithFakeModel() {
    registry.add({.name = "fake", .open_generator = [this](const Context&, const ModelSpec&) {
                    return std::make_unique<FakeGenerator>(model, *clock);
                  }});
    spec = registry.parse_model("fake:model");
  }
  ~WithFakeModel() override {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  // As a new command would make it: only the store's file is the same.
  Asker new_asker() {
    stop = StopToken();
    return {Context({.stop = stop}), spec, stores.emplace_back(folder), budget, clock};
  }

  // Their prompts are "0", "1" and so on.
  static std::vector<Query> numbered(const Asker& asker, std::size_t count) {
    std::vector<Query> queries;
    queries.reserve(count);
    for (std::size_t i = 0; i < count; ++i) queries.push_back(asker.query({.prompt = std::to_string(i)}, 0));
    return queries;
  }

  Answers ask_numbered(std::size_t count, const AskOptions& options = {}) {
    Asker asker = new_asker();
    return asker.ask(numbered(asker, count), options);
  }

  milliseconds between(std::size_t earlier, std::size_t later) const {
    return std::chrono::duration_cast<milliseconds>(model.sent.at(later).at - model.sent.at(earlier).at);
  }

  std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("evenhand-ask-" + std::to_string(std::random_device()()));
  std::shared_ptr<FakeClock> clock = std::make_shared<FakeClock>();
  FakeModel model;
  ProviderRegistry registry;
  ModelSpec spec;
  Budget budget;
  StopToken stop;
  std::deque<Store> stores;
};

}  // namespace evenhand::ask_tests
