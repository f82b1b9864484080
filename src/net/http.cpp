#include "net/http.hpp"

#include <curl/curl.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <exception>
#include <filesystem>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace evenhand {

struct HttpTransfer {
  std::size_t ticket = 0;
  HttpRequest request;
  HttpResponse response;
  std::exception_ptr thrown;
  std::array<char, CURL_ERROR_SIZE> error{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{nullptr, &curl_slist_free_all};
  // Those that it may use. They must outlast its handle.
  std::shared_ptr<CURLSH> connections;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle{curl_easy_init(), &curl_easy_cleanup};
};

namespace {

using Failure = HttpResponse::Failure;

std::size_t on_header(char* data, std::size_t /*one*/, std::size_t size, void* user) {
  auto& transfer = *static_cast<HttpTransfer*>(user);
  const std::string_view line(data, size);
  if (line.starts_with("HTTP/")) {
    transfer.response.headers.clear();
  } else if (const auto colon = line.find(':'); colon != std::string_view::npos) {
    transfer.response.headers[lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
  }
  curl_easy_getinfo(transfer.handle.get(), CURLINFO_RESPONSE_CODE, &transfer.response.status);
  return size;
}

std::size_t on_body(char* data, std::size_t /*one*/, std::size_t size, void* user) {
  auto& transfer = *static_cast<HttpTransfer*>(user);
  try {
    if (transfer.request.sink && transfer.response.status / 100 == 2) {
      transfer.request.sink(transfer.response, {data, size});
    } else if (transfer.response.body.size() + size > transfer.request.max_bytes) {
      transfer.response.failure = Failure::too_large;
      return CURL_WRITEFUNC_ERROR;
    } else {
      transfer.response.body.append(data, size);
    }
    return size;
  } catch (...) {
    transfer.thrown = std::current_exception();
    return CURL_WRITEFUNC_ERROR;
  }
}

Failure failure_of(CURLcode code) {
  switch (code) {
    case CURLE_OK:
      return Failure::none;
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_CONNECT:
    case CURLE_URL_MALFORMAT:
    case CURLE_UNSUPPORTED_PROTOCOL:
      return Failure::unreachable;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return Failure::certificate;
    case CURLE_OPERATION_TIMEDOUT:
      return Failure::timeout;
    default:
      return Failure::interrupted;
  }
}

// The value of the first of these variables that is set, or "".
std::string first_variable(const Context& context, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (auto value = context.environment(name)) return std::move(*value);
  }
  return "";
}

// The wheel's libcurl was built elsewhere, so the file of certificates that it knows is not on this machine. The
// system's file comes before the wheel's own, since it is kept up to date and has the authorities of the user's
// organisation. Empty outside the wheel.
std::string certificates_for_wheel(const Context& context) {
  std::error_code ignored;
  const std::filesystem::path shipped = context.options().modules / "cacert.pem";
  if (context.options().modules.empty() || !std::filesystem::exists(shipped, ignored)) return "";
  // Debian and Arch, Red Hat, SUSE.
  for (const char* file :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
    if (std::filesystem::exists(file, ignored)) return file;
  }
  return shipped;
}

void trust_certificates(const Context& context, CURL* handle) {
  const std::string usual = certificates_for_wheel(context);
  if (!usual.empty()) {
    curl_easy_setopt(handle, CURLOPT_CAINFO, usual.c_str());
    curl_easy_setopt(handle, CURLOPT_PROXY_CAINFO, usual.c_str());
  }
  const std::string file = first_variable(context, {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"});
  if (!file.empty()) curl_easy_setopt(handle, CURLOPT_CAINFO, file.c_str());
  if (const auto folder = context.environment("SSL_CERT_DIR"))
    curl_easy_setopt(handle, CURLOPT_CAPATH, folder->c_str());
}

// The variables and their order are libcurl's. Both options are set even when empty, or it would read the process's
// own.
void set_proxy(const Context& context, CURL* handle, std::string_view url) {
  // HTTP_PROXY in capitals is not read, since a web server sets it from a request's Proxy header.
  std::string proxy = lower(url.substr(0, 6)) == "https:" ? first_variable(context, {"https_proxy", "HTTPS_PROXY"})
                                                          : first_variable(context, {"http_proxy"});
  if (proxy.empty()) proxy = first_variable(context, {"all_proxy", "ALL_PROXY"});
  curl_easy_setopt(handle, CURLOPT_PROXY, proxy.c_str());
  curl_easy_setopt(handle, CURLOPT_NOPROXY, first_variable(context, {"no_proxy", "NO_PROXY"}).c_str());
}

void set_headers(HttpTransfer& transfer) {
  const auto add = [&](const std::string& line) {
    transfer.headers.reset(curl_slist_append(transfer.headers.release(), line.c_str()));
  };
  for (const auto& [name, value] : transfer.request.headers) {
    const std::string line = fmt::format("{}: {}", name, value);
    if (line.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
      throw InputError("the header {} holds a line break", name);
    }
    add(line);
  }
  // Spares a round trip on large bodies.
  add("Expect:");
  curl_easy_setopt(transfer.handle.get(), CURLOPT_HTTPHEADER, transfer.headers.get());
}

void configure(const Context& context, HttpTransfer& transfer) {
  static const std::string user_agent = fmt::format("evenhand/{}", version);
  CURL* handle = transfer.handle.get();
  const HttpRequest& request = transfer.request;
  curl_easy_setopt(handle, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(handle, CURLOPT_SHARE, transfer.connections.get());
  curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle, CURLOPT_USERAGENT, user_agent.c_str());
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, 30L);
  curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count()));
  if (request.silence.count() > 0) {
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, static_cast<long>(request.silence.count()));
  }
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer.error.data());
  curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
  curl_easy_setopt(handle, CURLOPT_HEADERDATA, &transfer);
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &transfer);
  if (!request.sink) curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "");
  if (request.method == "HEAD") curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
  trust_certificates(context, handle);
  set_proxy(context, handle, request.url);
  set_headers(transfer);
}

void set_body(HttpTransfer& transfer) {
  const HttpRequest& request = transfer.request;
  if (request.method != "POST") return;
  curl_easy_setopt(transfer.handle.get(), CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  curl_easy_setopt(transfer.handle.get(), CURLOPT_POSTFIELDS, request.body.data());
}

// In all that `configure` reads.
bool differs_only_in_body(const HttpRequest& a, const HttpRequest& b) {
  return !a.sink && !b.sink &&
         std::tie(a.method, a.url, a.headers, a.timeout, a.silence) ==
             std::tie(b.method, b.url, b.headers, b.timeout, b.silence);
}

}  // namespace

std::string HttpResponse::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

// libcurl says which sockets to watch, so that a turn costs system calls only for those that are ready, however many
// requests are in flight.
struct HttpPool::State {
  using Clock = std::chrono::steady_clock;
  using Ended = std::vector<std::pair<std::size_t, HttpResponse>>;

  explicit State(Context given) : context(std::move(given)) {}

  Context context;
  std::vector<std::shared_ptr<CURLSH>> connection_groups;
  std::vector<pollfd> sockets;
  std::unordered_map<curl_socket_t, std::size_t> places;
  std::optional<Clock::time_point> timer;
  std::unordered_map<CURL*, std::unique_ptr<HttpTransfer>> transfers;
  // Those that have ended, for requests that differ only in their body.
  std::vector<std::unique_ptr<HttpTransfer>> spare;
  // Last, since its end calls back into the members above.
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{nullptr, &curl_multi_cleanup};

  static int on_socket(CURL* /*handle*/, curl_socket_t socket, int what, void* user, void* /*own*/) {
    auto& state = *static_cast<State*>(user);
    const auto [entry, is_new] = state.places.try_emplace(socket, state.sockets.size());
    if (is_new) state.sockets.push_back({.fd = socket});
    const std::size_t place = entry->second;
    if (what == CURL_POLL_REMOVE) {
      state.sockets[place] = state.sockets.back();
      state.places[state.sockets[place].fd] = place;
      state.sockets.pop_back();
      state.places.erase(socket);
    } else {
      state.sockets[place].events =
          static_cast<short>(((what & CURL_POLL_IN) != 0 ? POLLIN : 0) | ((what & CURL_POLL_OUT) != 0 ? POLLOUT : 0));
    }
    return 0;
  }

  static int on_timer(CURLM* /*multi*/, long milliseconds, void* user) {
    static_cast<State*>(user)->timer =
        milliseconds < 0 ? std::nullopt : std::optional(Clock::now() + std::chrono::milliseconds(milliseconds));
    return 0;
  }

  void act(curl_socket_t socket, int events) const {
    int running = 0;
    curl_multi_socket_action(multi.get(), socket, events, &running);
  }

  void act_on_timer() {
    if (!timer || *timer > Clock::now()) return;
    timer.reset();
    act(CURL_SOCKET_TIMEOUT, 0);
    // libcurl does not repeat a time that it has already given.
    long milliseconds = -1;
    if (!timer && curl_multi_timeout(multi.get(), &milliseconds) == CURLM_OK) on_timer(nullptr, milliseconds, this);
  }

  void act_on_sockets(Clock::time_point deadline) {
    const auto wait =
        std::chrono::ceil<std::chrono::milliseconds>(std::min(deadline, timer.value_or(deadline)) - Clock::now());
    if (::poll(sockets.data(), sockets.size(), std::max(0, static_cast<int>(wait.count()))) <= 0) return;
    std::vector<pollfd> ready;
    std::ranges::copy_if(sockets, std::back_inserter(ready), [](const pollfd& each) { return each.revents != 0; });
    for (const pollfd& each : ready) {
      act(each.fd, ((each.revents & (POLLIN | POLLHUP)) != 0 ? CURL_CSELECT_IN : 0) |
                       ((each.revents & POLLOUT) != 0 ? CURL_CSELECT_OUT : 0) |
                       ((each.revents & (POLLERR | POLLNVAL)) != 0 ? CURL_CSELECT_ERR : 0));
    }
  }

  Ended take_ended() {
    Ended ended;
    int count = 0;
    while (const CURLMsg* message = curl_multi_info_read(multi.get(), &count)) {
      const CURLcode code = message->data.result;
      auto transfer = std::move(transfers.extract(message->easy_handle).mapped());
      curl_multi_remove_handle(multi.get(), transfer->handle.get());
      if (transfer->thrown) std::rethrow_exception(transfer->thrown);
      HttpResponse& response = transfer->response;
      if (response.failure == Failure::none) response.failure = failure_of(code);
      if (code != CURLE_OK)
        response.error = transfer->error[0] != 0 ? transfer->error.data() : curl_easy_strerror(code);
      ended.emplace_back(transfer->ticket, std::exchange(response, {}));
      if (code == CURLE_OK && !transfer->request.sink) spare.push_back(std::move(transfer));
    }
    return ended;
  }

  // For each request, libcurl looks through all the connections that it may use. So only a few transfers share theirs.
  std::shared_ptr<CURLSH> group_with_room() {
    constexpr long transfers_a_group = 16;
    for (const auto& group : connection_groups) {
      if (group.use_count() <= transfers_a_group) return group;
    }
    const auto& group = connection_groups.emplace_back(curl_share_init(), &curl_share_cleanup);
    curl_share_setopt(group.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    return group;
  }

  std::unique_ptr<HttpTransfer> transfer_for(HttpRequest request) {
    std::unique_ptr<HttpTransfer> transfer;
    if (!spare.empty()) {
      transfer = std::move(spare.back());
      spare.pop_back();
    }
    const bool is_alike = transfer && differs_only_in_body(transfer->request, request);
    if (!is_alike) transfer = std::make_unique<HttpTransfer>();
    transfer->request = std::move(request);
    if (!is_alike) {
      transfer->connections = group_with_room();
      configure(context, *transfer);
    }
    set_body(*transfer);
    return transfer;
  }
};

HttpPool::HttpPool(const Context& context) : state_(std::make_unique<State>(context)) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) throw std::runtime_error("libcurl did not start");
  state_->multi.reset(curl_multi_init());
  CURLM* multi = state_->multi.get();
  curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, 4096L);
  curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, State::on_socket);
  curl_multi_setopt(multi, CURLMOPT_SOCKETDATA, state_.get());
  curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, State::on_timer);
  curl_multi_setopt(multi, CURLMOPT_TIMERDATA, state_.get());
}

HttpPool::~HttpPool() {
  for (const auto& [handle, transfer] : state_->transfers) curl_multi_remove_handle(state_->multi.get(), handle);
}

void HttpPool::start(std::size_t ticket, HttpRequest request) {
  auto transfer = state_->transfer_for(std::move(request));
  transfer->ticket = ticket;
  CURL* handle = transfer->handle.get();
  curl_multi_add_handle(state_->multi.get(), handle);
  state_->transfers.emplace(handle, std::move(transfer));
}

std::vector<std::pair<std::size_t, HttpResponse>> HttpPool::poll(std::chrono::milliseconds wait) {
  const auto deadline = State::Clock::now() + wait;
  while (true) {
    state_->act_on_timer();
    if (auto ended = state_->take_ended(); !ended.empty()) return ended;
    state_->act_on_sockets(deadline);
    if (auto ended = state_->take_ended(); !ended.empty() || State::Clock::now() >= deadline) return ended;
  }
}

HttpResponse fetch(const Context& context, HttpRequest request) {
  HttpPool pool(context);
  pool.start(0, std::move(request));
  while (true) {
    context.stop_if_cancelled();
    auto ended = pool.poll(std::chrono::milliseconds(100));
    if (!ended.empty()) return std::move(ended.front().second);
  }
}

}  // namespace evenhand
