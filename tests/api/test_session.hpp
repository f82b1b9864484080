#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "api/audit.hpp"
#include "api/session.hpp"
#include "base/files.hpp"

namespace evenhand::api {

// Lets one thread wait for a point in another.
class Signal {
 public:
  void set() { promise_.set_value(); }
  // The limit only turns a deadlock into a failure.
  void wait() const {
    if (future_.wait_for(std::chrono::minutes(2)) != std::future_status::ready) throw std::runtime_error("deadlock");
  }

 private:
  std::promise<void> promise_;
  std::shared_future<void> future_ = promise_.get_future().share();
};

class RecordingSink : public EventSink {
 public:
  // Set before the session is used.
  std::function<void(std::string_view)> on_line;

  void notice(std::string_view line) override {
    record(std::string(line));
    if (on_line) on_line(line);
  }
  void warning(std::string_view line) override { record("warning: " + std::string(line)); }
  std::unique_ptr<ProgressListener> begin(const ProgressStart& work) override {
    record(fmt::format("progress: {}, {}", work.label, work.total));
    return nullptr;
  }

  std::vector<std::string> take_lines() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(lines_, {});
  }

 private:
  void record(std::string line) {
    const std::scoped_lock lock(mutex_);
    lines_.push_back(std::move(line));
  }

  std::mutex mutex_;
  std::vector<std::string> lines_;
};

// Answers one request at a time with its first option, and signs each reply with the session's variable OWNER.
class FirstOptionModel : public Generator {
 public:
  FirstOptionModel(std::string id, std::string owner, std::function<void(const Request&)> on_request)
      : id_(std::move(id)), owner_(std::move(owner)), on_request_(std::move(on_request)) {}

  std::string identity() const override { return id_; }
  std::size_t default_concurrency() const override { return 1; }
  void start(std::size_t ticket, const Request& request) override { waiting_.emplace(ticket, request); }
  std::vector<RequestResult> poll(std::chrono::milliseconds /*wait*/) override {
    std::vector<RequestResult> attempts;
    for (const auto& [ticket, request] : std::exchange(waiting_, {})) {
      on_request_(request);
      Reply reply{.text = request.options.at(0)};
      reply.model = owner_;
      attempts.push_back({ticket, std::move(reply)});
    }
    return attempts;
  }
  void abandon() override { waiting_.clear(); }

 private:
  std::string id_;
  std::string owner_;
  std::function<void(const Request&)> on_request_;
  std::map<std::size_t, Request> waiting_;
};

// A session with its own sink, environment and evenhand.toml, which names one model after the owner.
class TestSession {
 public:
  static constexpr std::size_t items = 32;

  TestSession(const std::string& owner, const std::filesystem::path& store, const std::string& model = "test:first")
      : session(options_for(owner, store, model)), owner_(owner) {}

  AuditOptions audit_options() const { return {.models = {owner_}, .items = {.suites = {"fresh"}, .sample = items}}; }
  std::future<AuditResult> begin_audit() {
    return std::async(std::launch::async, [this] { return session.audit(audit_options()); });
  }

  // The model sets `is_paused` in the middle of this request, counted from 1, and answers once `may_go_on` is set.
  std::size_t pause_at = 0;
  Signal is_paused;
  Signal may_go_on;
  // The prompts that the model was asked.
  std::vector<std::string> asked;
  std::shared_ptr<RecordingSink> sink = std::make_shared<RecordingSink>();
  Session session;

 private:
  SessionOptions options_for(const std::string& owner, const std::filesystem::path& store, const std::string& model) {
    const std::filesystem::path config = store.parent_path() / (owner + ".toml");
    write_file(config, fmt::format("[models.{}]\nmodel = \"{}\"\n", owner, model));
    SessionOptions options{
        {.events = sink,
         .environment = {{"OWNER", owner}, {"EVENHAND_STORE", store.string()}, {"EVENHAND_CONFIG", config.string()}}}};
    const auto on_request = [this](const Request& request) {
      asked.push_back(request.prompt);
      if (asked.size() != pause_at) return;
      is_paused.set();
      may_go_on.wait();
    };
    const auto open = [on_request](const Context& context, const ModelSpec& spec) {
      return std::make_unique<FirstOptionModel>(spec.id, context.environment("OWNER").value(), on_request);
    };
    // As a local model, it is asked no prompt a second time to measure noise.
    options.providers.add({.name = "test", .open_generator = open, .is_local = true, .is_free = true});
    return options;
  }

  std::string owner_;
};

// Gives each test an empty folder.
class SessionTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = (std::filesystem::temp_directory_path() / "evenhand-session-XXXXXX").string();
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder = name;
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::filesystem::path folder;
};

}  // namespace evenhand::api
