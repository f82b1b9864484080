#include "server/route.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

namespace evenhand::playground {
namespace {

std::optional<std::int64_t> whole_number(const std::string& text) {
  std::int64_t value = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_whole = result.ec == std::errc() && result.ptr == text.data() + text.size() && value >= 0;
  return is_whole ? std::optional(value) : std::nullopt;
}

}  // namespace

std::int64_t Call::number() const {
  if (!whole_number(id)) throw HttpError(404, "There is nothing at this address.");
  return *whole_number(id);
}

std::string Call::text(const std::string& field) const {
  if (!member(body, field).is_string()) throw HttpError(400, fmt::format("\"{}\" must be a string.", field));
  return string_at(body, field);
}

bool Call::flag(const std::string& field) const {
  if (!member(body, field).is_boolean()) throw HttpError(400, fmt::format("\"{}\" must be true or false.", field));
  return member(body, field).get<bool>();
}

std::string Call::choice(const std::string& name, const std::vector<std::string>& allowed) const {
  const std::string& value = tag(request.query, name);
  if (value.empty()) return allowed.front();
  if (std::ranges::find(allowed, value) == allowed.end()) {
    throw HttpError(400, fmt::format("\"{}\" must be one of {}.", name, fmt::join(allowed, ", ")));
  }
  return value;
}

std::int64_t Call::whole(const std::string& name, std::int64_t otherwise) const {
  const std::string& written = tag(request.query, name);
  if (written.empty()) return otherwise;
  if (!whole_number(written)) throw HttpError(400, fmt::format("\"{}\" must be a whole number.", name));
  return *whole_number(written);
}

WebResponse json_response(const Json& json, int status) { return {.status = status, .body = dump(json)}; }

std::string session_cookie_name(const Guard& guard) {
  return guard.is_https() ? "__Host-evenhand_session" : "evenhand_session";
}

}  // namespace evenhand::playground
