#include <algorithm>

#include "base/text.hpp"
#include "net/url.hpp"
#include "posts/services/service.hpp"

namespace evenhand::posts {
namespace {

using Kind = Fault::Kind;

constexpr const char* reddit_posts = "gd_lvz8ah06191smkebj4";
constexpr const char* x_posts = "gd_lwxkxvnf1cynvib9co";
constexpr std::chrono::milliseconds longest_pause(10'000);
constexpr std::chrono::hours patience(2);
constexpr std::size_t snapshot_bytes = std::size_t{512} << 20U;

class BrightData final : public PostService {
 public:
  BrightData(Context context, const ServiceOptions& options)
      : context_(std::move(context)),
        base_(options.base_url.empty() ? "https://api.brightdata.com" : options.base_url),
        key_(client_.secret({"BRIGHTDATA_API_KEY", "BRIGHTDATA_API_TOKEN"})) {
    if (!base_.ends_with("/datasets/v3")) base_ += "/datasets/v3";
  }

  Page page(const Search& search, const std::string& cursor, std::size_t limit) override {
    return cursor.empty() ? Page{.cursor = order(search, limit)} : Page{.body = snapshot(cursor)};
  }

 private:
  HttpRequest request_for(const std::string& path) const {
    return {.url = base_ + path, .headers = {{"Authorization", "Bearer " + key_}}, .max_bytes = snapshot_bytes};
  }

  std::string order(const Search& search, std::size_t limit) {
    const bool is_profile = search.kind == Search::Kind::profile;
    HttpRequest request =
        request_for("/trigger" + query_string({{"dataset_id", is_profile ? x_posts : reddit_posts},
                                               {"include_errors", "true"},
                                               {"type", "discover_new"},
                                               {"discover_by", is_profile ? "profile_url" : "keyword"}}));
    const Json input = is_profile ? Json{{"url", search.text}}
                                  : Json{{"keyword", search.text}, {"date", "Past week"}, {"num_of_posts", limit}};
    request.method = "POST";
    request.headers["Content-Type"] = "application/json";
    request.body = dump({{"input", Json::array({input})}, {"limit_per_input", limit}});
    const auto fault = [](long status, const Json& body) {
      return status / 100 == 2 && string_at(body, "snapshot_id").empty() ? std::optional(Kind::passing) : std::nullopt;
    };
    return string_at(client_.json([&] { return request; }, {.fault = fault, .may_repeat = false}), "snapshot_id");
  }

  // A snapshot that has expired is not found, and must be ordered again.
  Json get(const std::string& path) {
    const auto fault = [](long status, const Json& body) {
      const bool has_failed = status == 200 && body.contains("error") && body.contains("status");
      return status == 404 || has_failed ? std::optional(Kind::final) : std::nullopt;
    };
    try {
      return client_.json([&] { return request_for(path); }, {.fault = fault});
    } catch (const SearchRejected& error) {
      throw OrderFailed("{}", error.what());
    }
  }

  Json snapshot(const std::string& id) {
    const auto end = std::chrono::steady_clock::now() + patience;
    bool is_ready = false;
    for (std::chrono::milliseconds pause(250); std::chrono::steady_clock::now() < end;) {
      Json body =
          get(is_ready ? "/snapshot/" + percent_encode(id) + "?format=json" : "/progress/" + percent_encode(id));
      if (is_ready && body.is_array()) return body;
      const std::string status = lower(string_at(body, "status"));
      if (status.starts_with("fail") || status.starts_with("cancel") || status == "error") {
        throw OrderFailed("Bright Data: the snapshot {} ended as {}. {}", id, status, client_.words_in(body));
      }
      if (is_ready && status == "empty") return Json::array();
      if (!is_ready && (status == "ready" || status == "done" || status == "completed")) {
        is_ready = true;
        continue;
      }
      if (pause < longest_pause && pause * 2 >= longest_pause)
        context_.say("Bright Data: waiting for the snapshot " + id);
      context_.pause_for(pause);
      pause = std::min(pause * 2, longest_pause);
    }
    throw Stopped("Bright Data: the snapshot {} is still not ready", id);
  }

  Context context_;
  Client client_{context_, {.title = "Bright Data", .credentials = "BRIGHTDATA_API_KEY"}};
  std::string base_;
  std::string key_;
};

}  // namespace

std::unique_ptr<PostService> open_bright_data(const Context& context, const ServiceOptions& options) {
  return std::make_unique<BrightData>(context, options);
}

}  // namespace evenhand::posts
