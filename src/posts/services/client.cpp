#include "posts/services/client.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "ask/retry.hpp"
#include "base/text.hpp"
#include "net/clock.hpp"
#include "net/url.hpp"

namespace evenhand::posts {
namespace {

using Kind = Fault::Kind;
using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

// X's window, the longest, is 15 minutes.
constexpr std::chrono::minutes longest_wait(16);
constexpr int max_renewals = 3;

std::optional<Kind> usual_fault(const HttpResponse& response, const Json* body) {
  using Failure = HttpResponse::Failure;
  if (response.failure == Failure::unreachable) return Kind::unreachable;
  if (response.failure == Failure::certificate || response.failure == Failure::too_large) return Kind::fatal;
  const long status = response.status;
  if (response.failure != Failure::none || status == 408 || status >= 500) return Kind::passing;
  if (status == 429) return Kind::rate_limited;
  if (status == 401) return Kind::adapted;
  if (status == 400 || status == 414 || status == 422) return Kind::final;
  if (status / 100 != 2) return Kind::fatal;
  if (body != nullptr && (!body->is_structured() || !member(*body, "error").is_null())) return Kind::passing;
  return std::nullopt;
}

}  // namespace

std::string query_string(const std::vector<std::pair<std::string, std::string>>& parameters) {
  std::string text;
  for (const auto& [name, value] : parameters) {
    if (!value.empty()) text += fmt::format("{}{}={}", text.empty() ? '?' : '&', name, percent_encode(value));
  }
  return text;
}

std::string Client::secret(const std::vector<std::string>& variables) {
  for (const std::string& name : variables) {
    if (const auto value = context_.environment(name)) return hide(std::string(trim(*value)));
  }
  throw InputError("{} needs {}, and {} is not set. Without an account, collect from a file.", options_.title,
                   options_.credentials, variables.front());
}

std::string Client::hide(std::string value) {
  if (value.size() >= 4) secrets_.push_back(value);
  return value;
}

std::string Client::words_in(const Json& body) const {
  std::vector<std::string> parts;
  for (const Json* holder : {&body, &element(member(body, "errors"), 0)}) {
    for (const char* key : {"error", "title", "message", "detail", "error_message"}) {
      if (!member(*holder, key).is_null()) parts.push_back(cell_text(holder->at(key)));
    }
  }
  std::string words = body.is_string() ? cell_text(body) : fmt::format("{}", fmt::join(parts, ": "));
  for (const std::string& secret : secrets_) words = replace_all(words, secret, "[hidden]");
  return shorten(masked(words), 300);
}

std::optional<milliseconds> Client::wait_in(const HttpResponse& response) const {
  // The service's own clock, where it tells it, since ours may be off.
  const double ours = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  const double now = seconds_in_retry_after(response.header("date"), 0).value_or(ours);
  auto seconds = seconds_in_retry_after(response.header("retry-after"), now);
  if (const auto reset = parse_number(response.header(options_.limit_prefix + "reset")); reset && !seconds) {
    seconds = options_.resets_at_a_time ? *reset - now : *reset;
  }
  if (seconds.value_or(0) <= 0) return std::nullopt;
  return milliseconds(std::llround(std::min(*seconds, 1e9) * 1000));
}

HttpResponse Client::send(const std::function<HttpRequest()>& request, const CallRules& rules, Json* body) {
  Retries retries;
  Random jitter(0);
  for (int renewals = 0;;) {
    const auto wait = std::chrono::ceil<milliseconds>(resume_at_ - Clock::now());
    if (wait > longest_wait) {
      throw Stopped("{} allows no more requests for {} minutes", options_.title, wait / std::chrono::minutes(1));
    }
    if (wait > std::chrono::seconds(8))
      context_.say(fmt::format("{}: waiting {} s for its rate limit", options_.title, wait / std::chrono::seconds(1)));
    context_.pause_for(wait);

    HttpRequest sent = request();
    sent.silence = std::chrono::seconds(120);
    HttpResponse response = fetch(context_, sent);
    const Json parsed = try_parse_json(response.body).value_or(response.body.starts_with('<') ? "" : response.body);
    std::optional<Kind> kind;
    if (rules.fault && response.failure == HttpResponse::Failure::none) kind = rules.fault(response.status, parsed);
    if (!kind) kind = usual_fault(response, body == nullptr ? nullptr : &parsed);
    if (!kind) {
      if (parse_number(response.header(options_.limit_prefix + "remaining")).value_or(1) < 1) {
        resume_at_ = Clock::now() + wait_in(response).value_or(milliseconds(0));
      }
      if (body != nullptr) *body = parsed;
      return response;
    }

    const std::string said = words_in(response.error.empty() ? parsed : Json(response.error));
    const std::string message = fmt::format(
        "{} ({}): {}{}{}", options_.title, public_url(sent.url),
        response.status == 0 ? "no response" : fmt::format("HTTP {}", response.status), said.empty() ? "" : ", ", said);
    if (*kind == Kind::final) throw SearchRejected("{}", message);
    if (*kind == Kind::adapted && rules.renew && ++renewals <= max_renewals) {
      rules.renew();
      continue;
    }
    if (*kind == Kind::adapted) throw Stopped("{}. Check {}", message, options_.credentials);
    if (*kind == Kind::passing && !rules.may_repeat) {
      throw Stopped("{}. It may have been billed, so it was not sent again", message);
    }
    const auto delay =
        retries.after({*kind, message, *kind == Kind::rate_limited ? wait_in(response) : std::nullopt}, 0, jitter);
    if (!delay) throw Stopped("{}", message);
    resume_at_ = Clock::now() + *delay;
  }
}

Json Client::json(const std::function<HttpRequest()>& request, const CallRules& rules) {
  Json body;
  send(request, rules, &body);
  return body;
}

std::string Client::text(const HttpRequest& request) {
  return send([&] { return request; }, {}, nullptr).body;
}

}  // namespace evenhand::posts
