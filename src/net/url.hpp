#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace evenhand {

// "https://host:443", or nothing if `url` is not an http or https address.
std::optional<std::string> origin_of(const std::string& url);
// Where a Location header leads from `base`.
std::optional<std::string> resolve_url(const std::string& base, const std::string& location);
// The address without its user, password, query or fragment, any of which may hold a key.
std::string public_url(const std::string& url);
// Escapes all but unreserved characters and those in `keep`.
std::string percent_encode(std::string_view text, std::string_view keep = {});
std::string percent_decode(std::string_view text);

}  // namespace evenhand
