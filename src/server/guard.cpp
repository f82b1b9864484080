#include "server/guard.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "net/url.hpp"

namespace evenhand::playground {
namespace {

// One spelling for each address, keeping the first `ipv6_bytes` of an IPv6 one. Nothing if it is no address.
std::optional<std::string> canonical(std::string_view written, std::size_t ipv6_bytes = 16) {
  std::string text(trim(written));
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  in6_addr address{};
  if (inet_pton(AF_INET, text.c_str(), &address) == 1) return text;
  if (inet_pton(AF_INET6, text.c_str(), &address) != 1) return std::nullopt;
  std::array<char, INET6_ADDRSTRLEN> buffer{};
  if (IN6_IS_ADDR_V4MAPPED(&address)) return inet_ntop(AF_INET, &address.s6_addr[12], buffer.data(), buffer.size());
  std::fill(std::begin(address.s6_addr) + ipv6_bytes, std::end(address.s6_addr), 0);
  return inet_ntop(AF_INET6, &address, buffer.data(), buffer.size());
}

// Empty unless `authority` is a host and at most a port.
std::string host_in(const std::string& authority) {
  static const Pattern form(R"(\A([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(?::[0-9]{1,5})?\z)");
  const auto match = form.find(authority);
  return match ? lower(match->groups[1]) : "";
}

}  // namespace

void RateLimit::take(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto now = Clock::now();
  if (now >= next_sweep_) {
    std::erase_if(counts_, [&](const auto& entry) { return entry.second.ends <= now; });
    next_sweep_ = now + window_;
  }
  Count& count = counts_[key];
  if (count.ends <= now) count = {.ends = now + window_};
  if (count.taken >= most_) {
    const auto seconds = static_cast<std::size_t>((count.ends - now) / std::chrono::seconds(1) + 1);
    const std::string wait = seconds <= 60 ? counted(seconds, "second") : counted((seconds + 30) / 60, "minute");
    throw HttpError(429, fmt::format("{} Try again in {}.", message_, wait), static_cast<std::int64_t>(seconds));
  }
  ++count.taken;
}

void RateLimit::give_back(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = counts_.find(key); found != counts_.end() && found->second.taken > 0) --found->second.taken;
}

Guard::Guard(const Settings& settings) : allows_any_number_(settings.host == "0.0.0.0" || settings.host == "::") {
  hosts_.insert(lower(contains(settings.host, ":") ? "[" + settings.host + "]" : settings.host));
  if (!settings.public_url.empty()) {
    static const Pattern bare(R"((?i)\Ahttps?://([^/]+)/?\z)");
    const auto match = bare.find(settings.public_url);
    const std::string host = match ? host_in(std::string(match->groups[1])) : "";
    public_origin_ = origin_of(settings.public_url).value_or("");
    if (host.empty() || public_origin_.empty()) {
      throw InputError("--public-url {}: expected an address with no path, such as https://play.example.org",
                       settings.public_url);
    }
    hosts_.insert(host);
  }
  for (const std::string& proxy : settings.proxies) {
    if (!canonical(proxy)) throw InputError("--proxy {}: expected an IP address, such as 127.0.0.1", proxy);
    proxies_.insert(*canonical(proxy));
  }
}

bool Guard::knows_host(const WebRequest& request) const {
  const std::string host = host_in(tag(request.headers, "host"));
  return hosts_.contains(host) || (allows_any_number_ && canonical(host));
}

void Guard::check_host(const WebRequest& request) const {
  if (knows_host(request)) return;
  throw HttpError(403, "This server does not answer to that name. Its operator can add one with --public-url.");
}

void Guard::check_origin(const WebRequest& request) const {
  const std::string& site = tag(request.headers, "sec-fetch-site");
  bool is_ours = site.empty() || site == "same-origin" || site == "none";
  if (is_ours && request.headers.contains("origin")) {
    const auto origin = origin_of(tag(request.headers, "origin"));
    is_ours = origin && (origin == public_origin_ || origin == origin_of("http://" + tag(request.headers, "host")));
  }
  if (!is_ours) throw HttpError(403, "Requests from other sites are refused.");
}

std::string Guard::address_of(const WebRequest& request) const {
  std::string address = canonical(request.peer).value_or(request.peer);
  // Each proxy adds its own client at the end. Whatever stands before the first stranger, the stranger wrote.
  auto hops = split(tag(request.headers, "x-forwarded-for"), ',');
  for (; proxies_.contains(address) && !hops.empty() && canonical(hops.back()); hops.pop_back()) {
    address = *canonical(hops.back());
  }
  return canonical(address, 8).value_or(address);
}

}  // namespace evenhand::playground
