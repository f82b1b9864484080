#include "net/url.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <cctype>
#include <memory>

#include "base/text.hpp"

namespace evenhand {
namespace {

class Url {
 public:
  bool set(CURLUPart part, const char* value) { return curl_url_set(url_.get(), part, value, 0) == CURLUE_OK; }

  std::string get(CURLUPart part, unsigned flags = 0) const {
    char* value = nullptr;
    curl_url_get(url_.get(), part, &value, flags);
    const std::unique_ptr<char, decltype(&curl_free)> owner(value, &curl_free);
    return value == nullptr ? "" : value;
  }

 private:
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url_{curl_url(), &curl_url_cleanup};
};

}  // namespace

std::optional<std::string> origin_of(const std::string& url) {
  Url parsed;
  if (!parsed.set(CURLUPART_URL, url.c_str())) return std::nullopt;
  const std::string scheme = parsed.get(CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") return std::nullopt;
  return fmt::format("{}://{}:{}", scheme, lower(parsed.get(CURLUPART_HOST)),
                     parsed.get(CURLUPART_PORT, CURLU_DEFAULT_PORT));
}

std::optional<std::string> resolve_url(const std::string& base, const std::string& location) {
  Url parsed;
  if (!parsed.set(CURLUPART_URL, base.c_str()) || !parsed.set(CURLUPART_URL, location.c_str())) return std::nullopt;
  return parsed.get(CURLUPART_URL);
}

std::string public_url(const std::string& url) {
  Url parsed;
  if (!parsed.set(CURLUPART_URL, url.c_str())) return "(not an address)";
  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY, CURLUPART_FRAGMENT}) {
    parsed.set(part, nullptr);
  }
  return parsed.get(CURLUPART_URL);
}

std::string percent_encode(std::string_view text, std::string_view keep) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) != 0 || contains("-._~", {&c, 1}) || contains(keep, {&c, 1})) {
      result += c;
    } else {
      result += fmt::format("%{:02X}", byte);
    }
  }
  return result;
}

std::string percent_decode(std::string_view text) {
  int size = 0;
  const std::unique_ptr<char, decltype(&curl_free)> decoded(
      curl_easy_unescape(nullptr, std::string(text).c_str(), 0, &size), &curl_free);
  return decoded ? std::string(decoded.get(), static_cast<std::size_t>(size)) : "";
}

}  // namespace evenhand
