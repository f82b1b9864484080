#include <openssl/evp.h>

#include "base/version.hpp"
#include "net/url.hpp"
#include "posts/services/service.hpp"

namespace evenhand::posts {
namespace {

using Kind = Fault::Kind;

std::string base64(const std::string& text) {
  std::string encoded(text.size() / 3 * 4 + 5, '\0');
  encoded.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(encoded.data()),
                                 reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size())));
  return encoded;
}

class Reddit final : public PostService {
 public:
  Reddit(Context context, ServiceOptions options) : context_(std::move(context)), options_(std::move(options)) {
    const std::string id = client_.secret({"REDDIT_CLIENT_ID"});
    basic_ = client_.hide(base64(id + ":" + client_.secret({"REDDIT_CLIENT_SECRET"})));
    agent_ = context_.environment("REDDIT_USER_AGENT")
                 .value_or(fmt::format("linux:evenhand:{} (by /u/{})", version,
                                       context_.environment("REDDIT_USERNAME").value_or("unnamed")));
    context_.say(
        "note: Reddit's public API is reported to end in March 2027. Its dumps (RS_….zst, RC_….zst) can be read "
        "without it.");
  }

  Page page(const Search& search, const std::string& cursor, std::size_t limit) override {
    if (token_.empty()) log_in();
    const bool is_within = !options_.subreddit.empty();
    const std::string url = base("https://oauth.reddit.com") +
                            (is_within ? "/r/" + percent_encode(options_.subreddit, "+") : "") + "/search" +
                            query_string({{"q", search.written()},
                                          {"restrict_sr", is_within ? "1" : ""},
                                          {"sort", "relevance"},
                                          {"t", "year"},
                                          {"limit", std::to_string(limit)},
                                          {"after", cursor},
                                          {"raw_json", "1"}});
    const auto request = [&] {
      return HttpRequest{.url = url, .headers = {{"Authorization", "Bearer " + token_}, {"User-Agent", agent_}}};
    };
    const auto fault = [](long status, const Json& body) -> std::optional<Kind> {
      if (status != 200 || member(member(body, "data"), "children").is_array()) return std::nullopt;
      const std::string error = cell_text(member(body, "error"));
      return error == "401" || error == "invalid_token" ? Kind::adapted : Kind::passing;
    };
    const Json body = client_.json(request, {.renew = [&] { log_in(); }, .fault = fault});
    return {body, string_at(body.at("data"), "after")};
  }

 private:
  std::string base(const char* usual) const { return options_.base_url.empty() ? usual : options_.base_url; }

  void log_in() {
    const auto request = [&] {
      return HttpRequest{.method = "POST",
                         .url = base("https://www.reddit.com") + "/api/v1/access_token",
                         .headers = {{"Authorization", "Basic " + basic_}, {"User-Agent", agent_}},
                         .body = "grant_type=client_credentials"};
    };
    // Reddit refuses credentials inside a 200.
    const auto fault = [](long status, const Json& body) {
      const bool has_no_token = status == 200 && body.is_object() && string_at(body, "access_token").empty();
      return status == 400 || has_no_token ? std::optional(Kind::adapted) : std::nullopt;
    };
    token_ = client_.hide(string_at(client_.json(request, {.fault = fault}), "access_token"));
  }

  Context context_;
  Client client_{context_,
                 {.title = "Reddit",
                  .limit_prefix = "x-ratelimit-",
                  .resets_at_a_time = false,
                  .credentials = "REDDIT_CLIENT_ID and REDDIT_CLIENT_SECRET"}};
  ServiceOptions options_;
  std::string basic_;
  std::string agent_;
  std::string token_;
};

}  // namespace

std::unique_ptr<PostService> open_reddit(const Context& context, const ServiceOptions& options) {
  return std::make_unique<Reddit>(context, options);
}

}  // namespace evenhand::posts
