#pragma once

#include "base/context.hpp"
#include "net/http.hpp"

// How files are asked for, of the hub or of any other host.
namespace evenhand {

enum class Redirects { within_origin, anywhere };

// The first response that is not a redirect to follow. `credentials` go only to the origin of the request's address.
HttpResponse fetch_following(const Context& context, HttpRequest request, const Headers& credentials,
                             Redirects redirects);

// Whether the same request may work in a while.
bool is_temporary(const HttpResponse& response);
// As long as the hub asks, or else longer with each try. Throws Stopped on Ctrl-C.
void wait_before_retry(const Context& context, const HttpResponse& response, int tries);

}  // namespace evenhand
