#include "server/listener.hpp"

#define CPPHTTPLIB_LISTEN_BACKLOG 4096
// Each idle connection wakes this often, only to see whether the server is stopping.
#define CPPHTTPLIB_KEEPALIVE_TIMEOUT_CHECK_INTERVAL_USECOND 250000
#define CPPHTTPLIB_NO_DEFAULT_USER_AGENT
#include <httplib.h>
#include <sys/resource.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace evenhand::playground {
namespace {

// An open connection holds a thread.
constexpr std::size_t connections = 4096;
constexpr std::size_t waiting_connections = 2048;
constexpr std::size_t max_body_bytes = std::size_t{64} << 10U;
// httplib matches paths with std::regex, whose stack grows with the path.
constexpr std::size_t max_path_bytes = 512;

// Starts a thread whenever there are more connections waiting than threads idle. httplib's own pool grows only when no
// thread is idle, and so leaves most of a burst waiting behind connections that stay open.
class ConnectionThreads final : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> serve) override {
    const std::scoped_lock lock(mutex_);
    if (waiting_.size() >= idle_ + waiting_connections) return false;
    waiting_.push_back(std::move(serve));
    arrived_.notify_one();
    if (waiting_.size() <= idle_ || threads_.size() >= connections) return true;
    try {
      threads_.emplace_back([this] { work(); });
      ++idle_;
    } catch (const std::system_error&) {
      // The system allows no more, so the connection waits for one of those that there are.
      return true;
    }
    return true;
  }

  void shutdown() override {
    {
      const std::scoped_lock lock(mutex_);
      is_stopping_ = true;
    }
    arrived_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

 private:
  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      arrived_.wait(lock, [&] { return is_stopping_ || !waiting_.empty(); });
      if (waiting_.empty()) return;
      const std::function<void()> serve = std::move(waiting_.front());
      waiting_.pop_front();
      --idle_;
      lock.unlock();
      serve();
      lock.lock();
      ++idle_;
    }
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::function<void()>> waiting_;
  std::vector<std::thread> threads_;
  std::size_t idle_ = 0;
  bool is_stopping_ = false;
};

WebRequest ours(const httplib::Request& theirs) {
  WebRequest request{.method = theirs.method == "HEAD" ? "GET" : theirs.method,
                     .path = theirs.path,
                     .query = {theirs.params.begin(), theirs.params.end()},
                     .body = theirs.body,
                     .peer = theirs.remote_addr};
  for (const auto& header : theirs.headers) {
    const auto [entry, is_new] = request.headers.try_emplace(lower(header.first), header.second);
    if (!is_new) entry->second += "," + header.second;
  }
  return request;
}

void send(WebResponse response, httplib::Response& out) {
  out.status = response.status;
  for (const auto& [name, value] : response.headers) out.set_header(name, value);
  out.set_content(std::move(response.body), response.type);
}

void allow_many_sockets() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 16384));
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

struct Listener::State {
  httplib::Server server;
};

Listener::Listener(const std::string& host, int port) : state_(std::make_unique<State>()), port_(port) {
  allow_many_sockets();
  httplib::Server& server = state_->server;
  server.new_task_queue = [] { return new ConnectionThreads(); };
  server.set_tcp_nodelay(true).set_keep_alive_timeout(5).set_payload_max_length(max_body_bytes);
  // httplib's default, SO_REUSEPORT, would let two servers share a port unawares.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  if (port == 0) port_ = server.bind_to_any_port(host);
  if (port == 0 ? port_ < 0 : !server.bind_to_port(host, port)) {
    throw InputError("cannot listen on {}, port {}: the port is taken, or the address is not this machine's. Try {}.",
                     host, port, "another --port or --host");
  }
}

Listener::~Listener() = default;

void Listener::run(const Context& context, const Handlers& handlers) {
  using Handled = httplib::Server::HandlerResponse;
  httplib::Server& server = state_->server;
  const httplib::Server::Handler respond = [&](const httplib::Request& request, httplib::Response& response) {
    send(handlers.respond(ours(request)), response);
  };
  server.Get(".*", respond).Post(".*", respond).Put(".*", respond).Patch(".*", respond).Delete(".*", respond);
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    if (request.path.size() <= max_path_bytes) return Handled::Unhandled;
    send(handlers.refuse({414, "The address is too long."}, ours(request)), response);
    return Handled::Handled;
  });
  server.set_error_handler([&](const httplib::Request& request, httplib::Response& response) {
    if (!response.body.empty()) return Handled::Unhandled;
    send(handlers.refuse({response.status, httplib::status_message(response.status)}, ours(request)), response);
    return Handled::Handled;
  });

  std::atomic<bool> has_ended = false;
  std::thread watcher([&] {
    for (; !has_ended; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
      if (context.is_cancelled() && server.is_running()) return server.stop();
    }
  });
  server.listen_after_bind();
  has_ended = true;
  watcher.join();
  if (!context.is_cancelled()) throw Stopped("the listening socket failed. The same command resumes.");
}

}  // namespace evenhand::playground
