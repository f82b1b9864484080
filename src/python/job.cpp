#include "python/job.hpp"

#include <filesystem>
#include <mutex>
#include <new>
#include <thread>

#include "base/error.hpp"
#include "base/redact.hpp"
#include "base/text.hpp"
#include "models/exec/lines.hpp"
#include "python/calls.hpp"
#include "table/toml_text.hpp"

namespace evenhand::python {
namespace {

Job::Ending run_to_end(api::SessionOptions options, const std::string& call, const Arguments& arguments) {
  try {
    options.store = arguments.text("--store");
    options.data = arguments.text("--data");
    options.context.encoding = arguments.text("--encoding").value_or("");
    api::Session session(std::move(options));
    std::string store = std::filesystem::absolute(session.store_folder()).string();
    return {.result = std::make_shared<Result>(make_call(session, call, arguments)), .store = std::move(store)};
  } catch (const InputError& error) {
    return {.error = error.what(), .is_bad_input = true};
  } catch (const Stopped& error) {
    return {.error = error.what()};
  } catch (const std::filesystem::filesystem_error& error) {
    return {.error = error.what(), .is_bad_input = error.code() != std::errc::no_space_on_device};
  } catch (const std::bad_alloc&) {
    return {.error = "out of memory. What was stored is safe."};
  } catch (const std::exception& error) {
    return {.error = std::string("an unexpected fault; what was stored is safe. ") + error.what()};
  }
}

}  // namespace

std::optional<std::tuple<std::uint64_t, std::string, std::string>> FunctionCalls::take() {
  auto call = queue_->take();
  if (!call) return std::nullopt;
  return std::tuple(call->id, request_line("", call->request), std::move(call->request.judged));
}

void FunctionCalls::reply(std::uint64_t id, const std::string& line) {
  try {
    auto result = result_in(parse_json(line, "the function's result"));
    if (!result) {
      throw InputError(R"(the function returned a dict with neither "response" nor "tool_calls". If the dict is )"
                       "itself the reply, return json.dumps of it.");
    }
    queue_->finish(id, std::move(*result));
  } catch (const InputError& error) {
    fail(id, error.what());
  }
}

void FunctionCalls::fail(std::uint64_t id, const std::string& cause) {
  queue_->finish(id, Fault{.kind = Fault::Kind::final, .message = without_secrets(cause), .maybe_billed = true});
}

struct Job::Shared {
  std::mutex mutex;
  std::optional<Ending> ending;
};

Job::Job(Environment environment, const std::string& program, const std::string& modules)
    : context_{.events = mailbox_,
               .environment = std::move(environment),
               .program = program,
               .modules = modules,
               .files = std::make_shared<MemoryFiles>()},
      shared_(std::make_shared<Shared>()) {}

void Job::add_settings(const std::string& name, const std::string& json) const {
  files().put(name, toml_text(parse_json(json, name)));
}

FunctionCalls Job::add_function(const std::string& name, ModelFunction function) {
  function.calls = std::make_shared<CallQueue>([mailbox = mailbox_] { mailbox->wake(); });
  return FunctionCalls((functions_[name] = std::move(function)).calls);
}

void Job::start(const std::string& call, std::map<std::string, std::vector<std::string>> values,
                std::set<std::string> lists) {
  api::SessionOptions options{.context = context_, .stop = stop_};
  if (!functions_.empty()) options.providers.add(function_provider(functions_));
  std::thread([options = std::move(options), call, arguments = Arguments(std::move(values), std::move(lists)),
               shared = shared_, mailbox = mailbox_]() mutable {
    Ending ending = run_to_end(std::move(options), call, arguments);
    ending.error = valid_utf8(ending.error);
    const std::scoped_lock lock(shared->mutex);
    shared->ending = std::move(ending);
    mailbox->wake();
  }).detach();
}

std::optional<Job::Ending> Job::ending() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->ending;
}

}  // namespace evenhand::python
