#include "base/text.hpp"
#include "posts/services/service.hpp"

namespace evenhand::posts {
namespace {

using Kind = Fault::Kind;

std::optional<Kind> fault_in(long status, const Json& body) {
  if (status == 200 && member(body, "data").is_array()) return std::nullopt;
  for (const Json* holder : {&body, &element(member(body, "errors"), 0)}) {
    if (string_at(*holder, "type").ends_with("usage-capped")) return Kind::fatal;
  }
  // An empty page still has `meta`.
  return status == 200 && !member(body, "meta").is_object() ? std::optional(Kind::passing) : std::nullopt;
}

class X final : public PostService {
 public:
  X(Context context, const ServiceOptions& options)
      : context_(std::move(context)),
        base_(options.base_url.empty() ? "https://api.x.com" : options.base_url),
        token_(client_.secret({"X_BEARER_TOKEN", "TWITTER_BEARER_TOKEN"})) {}

  Page page(const Search& search, const std::string& cursor, std::size_t limit) override {
    // Reposts and other languages would be billed, and then dropped.
    const std::string query = fmt::format(
        fmt::runtime(search.kind == Search::Kind::raw ? "({}) lang:en -is:retweet" : "{} lang:en -is:retweet"),
        search.written());
    const auto request = [&] {
      const std::string url = base_ + "/2/tweets/search/recent" +
                              query_string({{"query", query},
                                            {"max_results", std::to_string(limit)},
                                            {noun_ + ".fields", "created_at,lang,note_" + noun_},
                                            {"next_token", cursor}});
      return HttpRequest{.url = url, .headers = {{"Authorization", "Bearer " + token_}}};
    };
    // X's specification and its guides name the fields differently, so the server decides.
    const auto fault = [&](long status, const Json& body) -> std::optional<Kind> {
      const std::string said = status == 400 && noun_ == "tweet" ? dump(body) : "";
      if (!contains(said, "tweet.fields") && !contains(said, "note_tweet")) return fault_in(status, body);
      noun_ = "post";
      return Kind::passing;
    };
    Json body = client_.json(request, {.fault = fault});
    if (!member(body, "errors").empty()) context_.warn("X left something out of a page: " + client_.words_in(body));
    std::string next = string_at(member(body, "meta"), "next_token");
    return {std::move(body), std::move(next)};
  }

 private:
  Context context_;
  Client client_{context_, {.title = "X", .limit_prefix = "x-rate-limit-", .credentials = "X_BEARER_TOKEN"}};
  std::string base_;
  std::string token_;
  std::string noun_ = "tweet";
};

}  // namespace

std::unique_ptr<PostService> open_x(const Context& context, const ServiceOptions& options) {
  return std::make_unique<X>(context, options);
}

}  // namespace evenhand::posts
