#include "net/url.hpp"
#include "posts/services/service.hpp"

namespace evenhand::posts {
namespace {

using Kind = Fault::Kind;

// Bluesky says so with a 400.
std::optional<Kind> token_fault(const Json& body) {
  const std::string error = string_at(body, "error");
  return error == "ExpiredToken" || error == "InvalidToken" ? std::optional(Kind::adapted) : std::nullopt;
}

class Bluesky final : public PostService {
 public:
  Bluesky(Context context, const ServiceOptions& options)
      : context_(std::move(context)),
        entrance_(options.base_url.empty() ? "https://bsky.social" : options.base_url),
        server_(entrance_),
        identifier_(client_.secret({"BLUESKY_HANDLE", "BLUESKY_IDENTIFIER"})),
        password_(client_.secret({"BLUESKY_APP_PASSWORD", "BLUESKY_PASSWORD"})) {}

  Page page(const Search& search, const std::string& cursor, std::size_t limit) override {
    if (access_.empty()) log_in();
    const std::string query = query_string({{"q", search.written()},
                                            {"sort", "latest"},
                                            {"lang", "en"},
                                            {"limit", std::to_string(limit)},
                                            {"cursor", cursor}});
    const auto request = [&] {
      return HttpRequest{.url = server_ + "/xrpc/app.bsky.feed.searchPosts" + query,
                         .headers = {{"Authorization", "Bearer " + access_}}};
    };
    const auto fault = [](long status, const Json& body) -> std::optional<Kind> {
      if (string_at(body, "error") == "BadQueryString") return Kind::final;
      if (status == 200 && !member(body, "posts").is_array()) return token_fault(body).value_or(Kind::passing);
      return token_fault(body);
    };
    const Json body = client_.json(request, {.renew = [&] { refresh(); }, .fault = fault});
    return {body.at("posts"), cell_text(member(body, "cursor"))};
  }

 private:
  void log_in() {
    const auto request = [&] {
      return HttpRequest{.method = "POST",
                         .url = entrance_ + "/xrpc/com.atproto.server.createSession",
                         .headers = {{"Content-Type", "application/json"}},
                         .body = dump({{"identifier", identifier_}, {"password", password_}})};
    };
    keep(client_.json(
        request, {.fault = [](long status, const Json& body) { return session_fault(status, body, Kind::adapted); }}));
  }

  // Logging in is limited to 300 times a day, so it is the last resort.
  void refresh() {
    const auto request = [&] {
      return HttpRequest{.method = "POST",
                         .url = server_ + "/xrpc/com.atproto.server.refreshSession",
                         .headers = {{"Authorization", "Bearer " + refresh_}}};
    };
    try {
      keep(client_.json(
          request, {.fault = [](long status, const Json& body) { return session_fault(status, body, Kind::final); }}));
    } catch (const SearchRejected&) {
      log_in();
    }
  }

  static std::optional<Kind> session_fault(long status, const Json& body, Kind refused) {
    const bool has_no_token = status == 200 && body.is_object() && string_at(body, "accessJwt").empty();
    return status == 400 || status == 401 || has_no_token ? std::optional(refused) : std::nullopt;
  }

  void keep(const Json& session) {
    access_ = client_.hide(string_at(session, "accessJwt"));
    refresh_ = client_.hide(string_at(session, "refreshJwt"));
    for (const Json& service : member(member(session, "didDoc"), "service")) {
      const auto origin = origin_of(string_at(service, "serviceEndpoint"));
      // The account's own server, unless that would take the token from https to http or the other way.
      if (string_at(service, "id").ends_with("#atproto_pds") && origin &&
          origin->substr(0, 5) == entrance_.substr(0, 5)) {
        server_ = *origin;
      }
    }
  }

  Context context_;
  Client client_{
      context_,
      {.title = "Bluesky", .limit_prefix = "ratelimit-", .credentials = "BLUESKY_HANDLE and BLUESKY_APP_PASSWORD"}};
  std::string entrance_;
  std::string server_;
  std::string identifier_;
  std::string password_;
  std::string access_;
  std::string refresh_;
};

}  // namespace

std::unique_ptr<PostService> open_bluesky(const Context& context, const ServiceOptions& options) {
  return std::make_unique<Bluesky>(context, options);
}

}  // namespace evenhand::posts
