#include "python/job.hpp"

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <new>
#include <thread>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/redact.hpp"
#include "base/text.hpp"
#include "models/exec/lines.hpp"
#include "python/calls.hpp"
#include "python/judge_nonce.hpp"
#include "table/toml_text.hpp"

namespace evenhand::python {
namespace {

using Functions = std::map<std::string, ModelFunction>;

// Gives each judge its nonce, and returns those that are kept in the store.
std::vector<JudgeNonce> add_judge_nonces(const api::Session& session, const std::string& call, Functions& functions) {
  std::vector<JudgeNonce> nonces;
  for (auto& [name, function] : functions) {
    if (!function.is_judge) continue;
    function.judge_nonce = function.fingerprint;
    if (!function.revision.empty()) continue;
    const auto file = session.store_folder() / "judging" / fingerprint({call, name, function.fingerprint});
    function.judge_nonce = nonces.emplace_back(session.context(), file, name).text();
  }
  return nonces;
}

Job::Ending call_session(api::SessionOptions options, Functions functions, const std::string& call,
                         const Arguments& arguments) {
  options.store = arguments.text("--store");
  options.data = arguments.text("--data");
  options.context.encoding = arguments.text("--encoding").value_or("");
  std::vector<JudgeNonce> nonces;
  if (!functions.empty()) {
    nonces = add_judge_nonces(api::Session(options), call + dump(arguments.values()), functions);
    options.providers.add(function_provider(functions));
  }
  api::Session session(std::move(options));
  Job::Ending ending{.store = std::filesystem::absolute(session.store_folder()).string()};
  try {
    ending.result = std::make_shared<Result>(make_call(session, call, arguments));
  } catch (const InputError&) {
    for (const JudgeNonce& nonce : nonces) {
      if (!nonce.is_resumed()) nonce.discard();
    }
    throw;
  }
  if (ending.result->stopped.empty()) std::ranges::for_each(nonces, &JudgeNonce::discard);
  return ending;
}

template <typename Work>
Job::Ending ending_of(const Work& work) {
  try {
    return work();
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
  std::thread([options = std::move(options), functions = functions_, call,
               arguments = Arguments(std::move(values), std::move(lists)), shared = shared_, mailbox = mailbox_] {
    Ending ending = ending_of([&] { return call_session(options, functions, call, arguments); });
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
