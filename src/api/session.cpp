#include "api/session.hpp"

#include <utility>

namespace evenhand::api {

Session::Session(SessionOptions options)
    : options_(std::move(options)),
      config_(read_config(Context(options_.context), options_.providers)),
      stop_(options_.stop.value_or(StopToken())) {
  store_folder_ =
      chosen_folder(context(), "--store", options_.store, "EVENHAND_STORE", config_.store).value_or(".evenhand");
}

void Session::cancel() {
  const std::scoped_lock lock(mutex_);
  std::exchange(stop_, {}).request_stop();
}

StopToken Session::stop_token() const {
  const std::scoped_lock lock(mutex_);
  return stop_;
}

Context Session::context() const {
  ContextOptions options = options_.context;
  options.stop = stop_token();
  return Context(std::move(options));
}

void Session::end_call(const Context& call) {
  const std::scoped_lock lock(mutex_);
  if (call.is_cancelled() && stop_.is_requested()) stop_ = {};
}

}  // namespace evenhand::api
