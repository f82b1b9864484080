#include "models/hosted/batch_client.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "models/hosted/errors.hpp"
#include "net/url.hpp"

namespace evenhand {

BatchClient::BatchClient(Context context, const Endpoint& endpoint, Headers headers, const Secrets& secrets)
    : context_(std::move(context)), endpoint_(&endpoint), headers_(std::move(headers)), secrets_(&secrets) {
  std::erase_if(headers_, [](const auto& header) { return lower(header.first) == "content-type"; });
}

std::string BatchClient::shown(const std::string& text) const { return shorten(secrets_->redact(text), 400); }

HttpResponse BatchClient::send(HttpRequest request) const {
  using Cause = BatchError::Cause;
  const std::string url = request.url;
  request.headers.insert(headers_.begin(), headers_.end());
  // A batch may take long to send or fetch, so only silence ends a call. Gemini's status holds all its replies.
  request.silence = std::chrono::minutes(10);
  request.max_bytes = std::size_t{2} << 30U;
  HttpResponse response = fetch(context_, std::move(request));
  if (response.failure == HttpResponse::Failure::none && response.status / 100 == 2) return response;

  Fault fault;
  Cause cause = Cause::refused;
  if (response.failure != HttpResponse::Failure::none) {
    fault = transport_fault(response, url);
    if (fault.maybe_billed) cause = Cause::unknown;
  } else {
    const Json body = try_parse_json(response.body).value_or(Json());
    const ApiError error = error_in(response, body).value();
    const auto kind = classify(error);
    fault = std::holds_alternative<Fault>(kind)
                ? std::get<Fault>(kind)
                : Fault{Fault::Kind::final, fmt::format("HTTP {}: {}", error.status, error.message)};
    fault.wait = retry_delay(response, body);
    if (fault.kind == Fault::Kind::final && (error.status == 413 || blames_size(error.message)))
      cause = Cause::too_large;
    if (error.status >= 500 || error.status == 408 || error.status == 409) cause = Cause::unknown;
  }
  fault.message = shown(fault.message);
  throw BatchError(fault, cause);
}

void BatchClient::throw_unexpected(const Json& body) const {
  throw BatchError({.message = shown("the batch API's response was not understood: " + dump(body))},
                   BatchError::Cause::unknown);
}

Json BatchClient::json_in(const HttpResponse& response) const {
  std::optional<Json> body = try_parse_json(response.body);
  if (!body || !body->is_object()) throw_unexpected(valid_utf8(response.body));
  return std::move(*body);
}

Json BatchClient::get(const std::string& url) const { return json_in(send({.url = url})); }

Json BatchClient::post(const std::string& url, std::string body, const std::string& content_type) const {
  return json_in(
      send({.method = "POST", .url = url, .headers = {{"Content-Type", content_type}}, .body = std::move(body)}));
}

std::string BatchClient::required(const Json& body, const std::string& key) const {
  std::string text = string_at(body, key);
  if (text.empty()) throw_unexpected(body);
  return text;
}

void BatchClient::each_line(const std::string& url, const std::function<void(const Json&)>& take) const {
  std::string line;
  const auto end_line = [&] {
    if (!trim(line).empty()) take(try_parse_json(line).value_or(Json()));
    line.clear();
  };
  const auto take_piece = [&](const HttpResponse& /*response*/, std::string_view piece) {
    for (auto end = piece.find('\n'); end != std::string_view::npos; end = piece.find('\n')) {
      line += piece.substr(0, end);
      piece.remove_prefix(end + 1);
      end_line();
    }
    line += piece;
  };
  send({.url = url, .sink = take_piece});
  end_line();
}

void BatchClient::each_listed(const std::string& url, const std::string& cursor_name,
                              const std::function<bool(const Json&)>& take) const {
  const std::string first = with_parameter(url, "limit", "100");
  std::set<std::string> cursors;
  for (std::string next = first;;) {
    const Json page = get(next);
    const Json& listed = member(page, "data");
    if (!listed.is_array()) throw_unexpected(page);
    for (const Json& each : listed) {
      if (!take(each)) return;
    }
    if (member(page, "has_more") != true) return;
    if (listed.empty() || !cursors.insert(required(listed.back(), "id")).second) throw_unexpected(page);
    next = with_parameter(first, cursor_name, required(listed.back(), "id"));
  }
}

std::string with_parameter(const std::string& url, const std::string& name, const std::string& value) {
  return fmt::format("{}{}{}={}", url, contains(url, "?") ? "&" : "?", name, percent_encode(value));
}

bool blames_size(const std::string& error) {
  static const Pattern words(
      "(?i)too[ _](?:large|big|many)|token_limit_exceeded|enqueued token|maximum_requests|"
      "(?:size|payload|batch|requests|file).{0,60}(?:exceeds?|at most|more than|maximum)");
  return words.found_in(error);
}

bool is_before_order(double created, const BatchOrder& order) {
  constexpr double two_days = 2 * 86'400;
  return created > 0 && created < static_cast<double>(order.created) - two_days;
}

}  // namespace evenhand
