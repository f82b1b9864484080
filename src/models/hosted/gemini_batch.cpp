// Gemini's batch mode, with the requests in the call that creates a batch.

#include <fmt/ranges.h>

#include <map>

#include "base/text.hpp"
#include "models/hosted/batch_client.hpp"
#include "models/usage.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace {

// An error within a batch has gRPC's code.
long status_of_gemini_error(const Json& error) {
  static const std::map<long, long> statuses = {{3, 400}, {5, 404}, {7, 403}, {8, 429}, {9, 400}, {11, 400}, {16, 401}};
  const long code = token_count(error, "code");
  if (code >= 400) return code;
  return statuses.contains(code) ? statuses.at(code) : 500;
}

// Returns false if it cannot be read.
bool take_gemini_result(const Json& result, const BatchApi::TakeResult& take) {
  const std::string id =
      result.contains("key") ? string_at(result, "key") : string_at(member(result, "metadata"), "key");
  const Json& error = member(result, "error");
  const Json& response = member(result, "response");
  if (id.empty() || (!error.is_object() && !response.is_object())) return false;
  take(id, response.is_object()
               ? HttpResponse{.status = 200, .body = dump(response)}
               : HttpResponse{.status = status_of_gemini_error(error), .body = dump(Json{{"error", error}})});
  return true;
}

std::string display_name_of(const BatchOrder& order) { return "evenhand-" + order.label; }

class GeminiBatches final : public BatchApi {
 public:
  explicit GeminiBatches(BatchClient client) : client_(std::move(client)) {}

  // It limits only the size, to 20 MB.
  Limits limits() const override { return {200'000, 19'900'000}; }

  Json line(const std::string& request_id, const std::string& /*route*/, Json body) const override {
    return {{"request", std::move(body)}, {"metadata", Json{{"key", request_id}}}};
  }

  std::string create(const BatchOrder& order, std::span<const std::string> lines) override {
    const std::string route = replace_all(order.route, ":generateContent", ":batchGenerateContent");
    std::string body =
        fmt::format(R"({{"batch":{{"displayName":"{}","inputConfig":{{"requests":{{"requests":[{}]}}}}}}}})",
                    display_name_of(order), fmt::join(lines, ","));
    return client_.required(client_.post(client_.endpoint().url("", route), std::move(body)), "name");
  }

  // The list has no stated order, so it is read to its end.
  BatchSearch find(const BatchOrder& order, const std::set<std::string>& /*others*/) override {
    const std::string first = with_parameter(url("batches"), "pageSize", "100");
    std::set<std::string> tokens;
    for (std::string next = first;;) {
      const Json page = client_.get(next);
      // An empty list is left out.
      if (!page.empty() && !member(page, "operations").is_array()) client_.throw_unexpected(page);
      for (const Json& batch : member(page, "operations")) {
        if (string_at(member(batch, "metadata"), "displayName") == display_name_of(order))
          return {.id = client_.required(batch, "name")};
      }
      const std::string token = string_at(page, "nextPageToken");
      if (token.empty()) return {};
      if (!tokens.insert(token).second) client_.throw_unexpected(page);
      next = with_parameter(first, "pageToken", token);
    }
  }

  BatchStatus status(const std::string& id) override {
    using State = BatchStatus::State;
    static const std::map<std::string, State> states = {{"PENDING", State::running}, {"RUNNING", State::running},
                                                        {"SUCCEEDED", State::ended}, {"EXPIRED", State::ended},
                                                        {"FAILED", State::failed},   {"CANCELLED", State::cancelled}};
    const Json batch = client_.get(url(percent_encode(id, "/")));
    const Json& metadata = member(batch, "metadata");
    const std::string name = string_at(metadata, "state");
    const auto state = states.find(name.substr(name.rfind('_') + 1));
    if (state == states.end()) client_.throw_unexpected(batch);
    const Json& output =
        member(metadata, "output").is_object() ? member(metadata, "output") : member(batch, "response");
    const Json& inlined = member(output, "inlinedResponses");
    // Counts of 64 bits are sent as text.
    const Json& count = member(member(metadata, "batchStats"), "successfulRequestCount");
    BatchStatus status{.state = state->second,
                       .problem = client_.shown(string_at(member(batch, "error"), "message")),
                       .answered = static_cast<std::size_t>(token_count(
                           count.is_string() ? try_parse_json(count.get<std::string>()).value_or(Json()) : count)),
                       .results = inlined.is_array() ? inlined : member(inlined, "inlinedResponses")};
    if (const std::string file = string_at(output, "responsesFile"); !file.empty())
      status.result_urls.push_back(download_url(file));
    // An expired batch keeps no results, whatever it had counted.
    if (name.ends_with("EXPIRED") && status.results.empty() && status.result_urls.empty()) status.answered = 0;
    if (name.ends_with("SUCCEEDED") && status.results.empty() && status.result_urls.empty())
      client_.throw_unexpected(batch);
    return status;
  }

  std::size_t each_result(const BatchStatus& status, const TakeResult& take) override {
    std::size_t unread = 0;
    const auto read = [&](const Json& result) { unread += take_gemini_result(result, take) ? 0 : 1; };
    for (const Json& result : status.results) read(result);
    for (const std::string& file : status.result_urls) client_.each_line(file, read);
    return unread;
  }

 private:
  std::string version() const { return client_.endpoint().base.ends_with("/v1") ? "/v1" : "/v1beta"; }
  std::string url(const std::string& name) const { return client_.endpoint().url(version(), "/" + name); }

  std::string download_url(const std::string& file) const {
    Endpoint downloads = client_.endpoint();
    if (downloads.base.ends_with(version())) downloads.base.resize(downloads.base.size() - version().size());
    const std::string path = fmt::format("/download{}/{}:download", version(), percent_encode(file, "/"));
    return with_parameter(downloads.url("", path), "alt", "media");
  }

  BatchClient client_;
};

}  // namespace

std::unique_ptr<BatchApi> gemini_batch_api(BatchClient client) {
  return std::make_unique<GeminiBatches>(std::move(client));
}

}  // namespace evenhand
