#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "models/function/function_provider.hpp"
#include "python/mailbox.hpp"
#include "python/result.hpp"
#include "table/memory_files.hpp"

namespace evenhand::python {

// The requests for one function, in the JSON that an `exec:` command reads and writes.
class FunctionCalls {
 public:
  explicit FunctionCalls(std::shared_ptr<CallQueue> queue) : queue_(std::move(queue)) {}

  std::size_t waiting() const { return queue_->waiting(); }
  // Its id, its line, and for a judge `Request::judged`.
  std::optional<std::tuple<std::uint64_t, std::string, std::string>> take();
  void reply(std::uint64_t id, const std::string& line);
  void fail(std::uint64_t id, const std::string& cause);

 private:
  std::shared_ptr<CallQueue> queue_;
};

// One call of a Session, on a thread of its own. That thread holds no Python object, and may outlive this.
class Job {
 public:
  struct Ending {
    // Null after an error.
    std::shared_ptr<Result> result;
    std::string error;
    bool is_bad_input = false;
    // Absolute.
    std::string store;
  };

  Job(Environment environment, const std::string& program, const std::string& modules);
  ~Job() { stop(); }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  // These come before `start`.
  MemoryFiles& files() const { return *context_.files; }
  // As a TOML file of the settings in this JSON object.
  void add_settings(const std::string& name, const std::string& json) const;
  FunctionCalls add_function(const std::string& name, ModelFunction function);

  // `values` and `lists` are as Arguments takes them.
  void start(const std::string& call, std::map<std::string, std::vector<std::string>> values,
             std::set<std::string> lists);
  void stop() const { stop_.request_stop(); }
  Mailbox& mailbox() const { return *mailbox_; }
  // Nothing while it runs. The mailbox wakes when it ends.
  std::optional<Ending> ending() const;

 private:
  struct Shared;

  std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  ContextOptions context_;
  StopToken stop_;
  std::map<std::string, ModelFunction> functions_;
  std::shared_ptr<Shared> shared_;
};

}  // namespace evenhand::python
