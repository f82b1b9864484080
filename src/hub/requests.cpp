#include "hub/requests.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "net/url.hpp"

namespace evenhand {

HttpResponse fetch_following(const Context& context, HttpRequest request, const Headers& credentials,
                             Redirects redirects) {
  constexpr int max_redirects = 8;
  const auto home = origin_of(request.url);
  for (int hop = 0;; ++hop) {
    HttpRequest sent = request;
    if (origin_of(sent.url) == home) sent.headers.insert(credentials.begin(), credentials.end());
    HttpResponse response = fetch(context, std::move(sent));
    const auto next = resolve_url(request.url, response.header("location"));
    if (response.status / 100 != 3 || !next || hop == max_redirects) return response;
    if (redirects == Redirects::within_origin && origin_of(*next) != home) return response;
    request.url = *next;
  }
}

bool is_temporary(const HttpResponse& response) {
  return response.failure == HttpResponse::Failure::interrupted || response.status == 408 || response.status == 429 ||
         response.status >= 500;
}

void wait_before_retry(const Context& context, const HttpResponse& response, int tries) {
  // The hub counts requests over five minutes.
  constexpr double max_wait_seconds = 300;
  static const Pattern seconds_left(R"(\bt=(\d+))");
  const std::string limit = response.header("ratelimit");
  double seconds = 0.25 * std::pow(2, tries);
  if (const auto match = seconds_left.find(limit); match && response.status == 429) {
    seconds = std::min(parse_number(match->groups[1]).value_or(0), max_wait_seconds);
    context.say(fmt::format("The hub's rate limit is reached; waiting {} s. HF_TOKEN raises it.", seconds));
  }
  context.pause_for(std::chrono::milliseconds(std::llround(1000 * seconds)));
}

}  // namespace evenhand
