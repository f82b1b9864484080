#include "models/hosted/errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "net/clock.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace {

using Kind = Fault::Kind;

std::optional<std::chrono::milliseconds> as_delay(std::optional<double> seconds) {
  if (!seconds) return std::nullopt;
  return std::chrono::milliseconds(std::llround(std::ceil(std::clamp(*seconds, 0.0, 1e8) * 1000)));
}

double now() { return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count(); }

// Gemini may wrap its error in a list, OpenRouter may put it in a choice, and older vLLM has no wrapper.
const Json& error_object(const Json& body) {
  const Json& top = body.is_array() ? element(body, 0) : body;
  for (const Json* holder : {&top, &element(member(top, "choices"), 0)}) {
    const Json& error = member(*holder, "error");
    if ((error.is_object() && !error.empty()) || !string_at(*holder, "error").empty()) return error;
  }
  return string_at(top, "object") == "error" ? top : member(top, "");
}

std::string codes_of(const Json& error) {
  std::string codes = fmt::format("{} {} {} {}", string_at(error, "code"), string_at(error, "type"),
                                  string_at(error, "status"), string_at(member(error, "innererror"), "code"));
  for (const Json& detail : member(error, "details")) {
    codes += " " + string_at(detail, "reason");
    for (const Json& violation : member(detail, "violations")) codes += " " + string_at(violation, "quotaId");
  }
  // OpenRouter tells moderation from a lack of permission by these alone.
  const Json& metadata = member(error, "metadata");
  if (!member(metadata, "reasons").is_null() || !member(metadata, "flagged_input").is_null()) codes += " moderation";
  return lower(codes);
}

// What an error inside a 200 would have been.
long implied_status(const Json& error, const std::string& codes) {
  const double code = number_at(error, "code", parse_number(string_at(error, "code")).value_or(0));
  if (code >= 400 && code < 600) return std::lround(code);
  if (contains(codes, "rate_limit") || contains(codes, "resource_exhausted")) return 429;
  if (contains(codes, "authentication") || contains(codes, "api_key")) return 401;
  static const Pattern bad_request("invalid_|content_|context_|_policy");
  return bad_request.found_in(codes) ? 400 : 502;
}

// Whether an overflow's message shows that the prompt alone is within the context.
bool prompt_fits(const std::string& message, std::size_t prompt_bytes) {
  static const Pattern sizes(
      R"(context length is (\d+).*?(at least )?(\d++) (?:in the messages|in your prompt|input tokens))");
  const auto match = sizes.find(std::string_view(message).substr(0, 1000));
  if (!match) return false;
  const double context = parse_number(match->groups[1]).value_or(0);
  const double tokens = parse_number(match->groups[3]).value_or(0);
  if (match->groups[2].empty()) return tokens < context;
  // vLLM stops counting once the prompt leaves no room for the token limit, so the prompt may be of any greater length.
  // The limit is to blame only if it takes most of the context, and the prompt, at four bytes a token, would fit.
  return 2 * tokens <= context && static_cast<double>(prompt_bytes) / 4 < context;
}

}  // namespace

std::optional<ApiError> error_in(const HttpResponse& response, const Json& body) {
  const Json& error = error_object(body);
  const bool is_ok = response.status / 100 == 2;
  if (string_at(element(member(body, "candidates"), 0), "finishReason") == "PUP_LIMITED_DISABLED") {
    return ApiError{403, "the stop reason is PUP_LIMITED_DISABLED", "account_restricted"};
  }
  const bool ended_in_error = string_at(element(member(body, "choices"), 0), "finish_reason") == "error";
  if (is_ok && error.is_null() && !ended_in_error) return std::nullopt;

  ApiError result{.message = error.is_string() ? error.get<std::string>() : string_at(error, "message"),
                  .codes = codes_of(error),
                  .parameter = string_at(error, "param")};
  result.status = is_ok ? implied_status(error, result.codes) : response.status;
  if (response.status / 100 == 3) {
    const auto target = resolve_url("http://same-host/", response.header("location"));
    result.message = "a redirect to " + public_url(target.value_or(""));
  } else if (result.message.empty()) {
    result.message = valid_utf8(trim(response.body));
  }
  if (const std::string advice = response.header("x-should-retry"); !advice.empty()) {
    result.codes += " should_retry_" + lower(advice);
  }
  return result;
}

std::variant<Reply, Fault> classify(const ApiError& error, std::size_t prompt_bytes) {
  static const Pattern spent_code(
      "insufficient_quota|credit_balance_exhausted|spend_limit_exceeded|usage_limit_exceeded|billing_|perday");
  static const Pattern spent_words(
      R"((?i)credit balance is too low|reached your specified (?:\w+ )?API usage limits|spend(?:ing)? cap|)"
      "credits (?:are|have been) depleted");
  static const Pattern blocked_code(
      "content_filter|content_policy|invalid_prompt|cyber_policy|bio_policy|policy_violation|responsibleaipolicy|"
      "moderation");
  static const Pattern blocked_words(
      "(?i)(?:prompt|input|request|content) (?:was|is|has been) flagged|requires moderation|content "
      "(?:filtering|management) policy");
  static const Pattern too_long(
      "(?i)context_length_exceeded|exceed_context_size|maximum context length|prompt is too long|request_too_large|"
      "exceeds the (?:available )?context|input token count.{0,40}exceeds|longer than the maximum model length|"
      "longer than the context length|context length is only");
  static const Pattern limit_reached("(?i)output limit was reached");
  const long status = error.status;
  const auto fault = [&](Kind kind, std::string_view meaning = "") {
    return Fault{.kind = kind, .message = fmt::format("{}HTTP {}: {}", meaning, status, error.message)};
  };

  if (status == 402 || spent_code.found_in(error.codes) || spent_words.found_in(error.message)) {
    return fault(Kind::fatal, "the quota or credit is spent. ");
  }
  if (contains(error.codes, "account_restricted"))
    return fault(Kind::fatal, "the account is restricted under the service's policy on prohibited use. ");
  const bool is_refusal = status == 400 || status == 403 || status == 422 || status == 451;
  if (is_refusal && (blocked_code.found_in(error.codes) || blocked_words.found_in(error.message))) {
    return Reply{.stop = Stop::filtered};
  }
  if (status == 429) return fault(Kind::rate_limited);
  if (status == 400 && limit_reached.found_in(error.message)) return Reply{.stop = Stop::length};
  if (status == 413 || too_long.found_in(error.codes) || too_long.found_in(error.message)) {
    if (prompt_fits(error.message, prompt_bytes))
      return fault(Kind::final, "the token limit is past the model's context: lower --max-tokens. ");
    return Reply{.stop = Stop::too_long};
  }
  if (status == 401 || status == 403 || status == 407 || contains(error.codes, "api_key_invalid") ||
      contains(error.message, "API key not valid")) {
    return fault(Kind::fatal, "the key was refused. ");
  }
  if (status / 100 == 3) return fault(Kind::misnamed, "redirects are not followed, so that keys stay put. ");
  if (status == 404 || status == 405 || contains(error.codes, "model_not_found")) {
    return fault(Kind::misnamed, "no such model or route: check the name and the base URL. ");
  }
  const bool passes = status == 408 || status == 409 || status >= 500 || contains(error.codes, "should_retry_true");
  return fault(passes && !contains(error.codes, "should_retry_false") ? Kind::passing : Kind::final);
}

bool lacks_provider(const ApiError& error) {
  static const Pattern none_found("(?i)no endpoints found that (?:can handle|support)");
  return none_found.found_in(error.message);
}

bool rejects_schema(const ApiError& error) {
  static const Pattern names(
      R"((?i)response_?format|json_?schema|text\.format|output_config|output.format|response_?mime|structured.output|json mode)");
  const bool is_rejection = error.status == 400 || error.status == 422 || error.status == 501;
  return lacks_provider(error) || (is_rejection && names.found_in(error.parameter + " " + error.message));
}

Fault transport_fault(const HttpResponse& response, const std::string& url) {
  using Failure = HttpResponse::Failure;
  switch (response.failure) {
    case Failure::unreachable:
      return {Kind::unreachable, fmt::format("cannot reach {}: {}", public_url(url), response.error)};
    case Failure::certificate:
      return {Kind::fatal,
              fmt::format("{}: {}. Name its certificate in SSL_CERT_FILE.", public_url(url), response.error)};
    case Failure::too_large:
      return {.kind = Kind::final, .message = "the reply is over the limit of 16 MiB", .maybe_billed = true};
    case Failure::timeout:
      return {.message = response.error + " (--timeout allows longer)", .maybe_billed = true};
    default:
      return {.message = response.error, .maybe_billed = true};
  }
}

std::optional<std::chrono::milliseconds> retry_delay(const HttpResponse& response, const Json& body) {
  if (const auto milliseconds = parse_number(response.header("retry-after-ms"))) return as_delay(*milliseconds / 1000);
  if (const auto seconds = seconds_in_retry_after(response.header("retry-after"), now())) return as_delay(seconds);
  for (const Json& detail : member(error_object(body), "details")) {
    if (const auto seconds = seconds_in_duration(string_at(detail, "retryDelay"))) return as_delay(seconds);
  }
  return allowance_delay(response);
}

std::optional<std::chrono::milliseconds> allowance_delay(const HttpResponse& response) {
  if (std::ranges::none_of(response.headers, [](const auto& header) { return contains(header.first, "ratelimit"); }))
    return std::nullopt;
  std::optional<double> longest;
  const auto consider = [&](const std::string& remaining_header, std::optional<double> seconds) {
    // A 429 that gives no counts has spent the allowance whose renewal it names.
    const auto remaining = parse_number(response.header(remaining_header));
    if (remaining ? *remaining == 0 : response.status == 429) longest = std::max(longest, seconds);
  };
  for (const std::string unit : {"requests", "tokens"}) {
    consider("x-ratelimit-remaining-" + unit, seconds_in_duration(response.header("x-ratelimit-reset-" + unit)));
  }
  for (const std::string unit : {"requests", "tokens", "input-tokens", "output-tokens"}) {
    const std::string prefix = "anthropic-ratelimit-" + unit;
    consider(prefix + "-remaining", seconds_until_rfc3339(response.header(prefix + "-reset"), now()));
  }
  return as_delay(longest);
}

}  // namespace evenhand
