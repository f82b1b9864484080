// Anthropic's Message Batches API.

#include <fmt/ranges.h>

#include <map>

#include "models/hosted/batch_client.hpp"
#include "models/usage.hpp"
#include "net/clock.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace {

// Returns false if the line cannot be read.
bool take_anthropic_result(const Json& line, const BatchApi::TakeResult& take) {
  static const std::map<std::string, long> statuses = {{"invalid_request_error", 400}, {"authentication_error", 401},
                                                       {"billing_error", 402},         {"permission_error", 403},
                                                       {"not_found_error", 404},       {"request_too_large", 413},
                                                       {"rate_limit_error", 429}};
  const std::string id = string_at(line, "custom_id");
  const Json& result = member(line, "result");
  const std::string type = string_at(result, "type");
  if (id.empty()) return false;
  if (type == "succeeded") {
    take(id, {.status = 200, .body = dump(member(result, "message"))});
  } else if (type == "errored") {
    const Json& wrapper = member(result, "error");
    const Json& error = member(wrapper, "error").is_object() ? member(wrapper, "error") : wrapper;
    const auto status = statuses.find(string_at(error, "type"));
    take(id, {.status = status == statuses.end() ? 500 : status->second, .body = dump(Json{{"error", error}})});
  }
  return type == "succeeded" || type == "errored" || type == "canceled" || type == "expired";
}

std::size_t requests_in(const Json& batch) {
  std::int64_t count = 0;
  for (const Json& each : member(batch, "request_counts")) count += token_count(each);
  return static_cast<std::size_t>(count);
}

class AnthropicBatches final : public BatchApi {
 public:
  explicit AnthropicBatches(BatchClient client) : client_(std::move(client)) {}

  Limits limits() const override { return {100'000, 255'000'000}; }

  Json line(const std::string& request_id, const std::string& /*route*/, Json body) const override {
    return {{"custom_id", request_id}, {"params", std::move(body)}};
  }

  std::string create(const BatchOrder& /*order*/, std::span<const std::string> lines) override {
    return client_.required(client_.post(url(""), fmt::format(R"({{"requests":[{}]}})", fmt::join(lines, ","))), "id");
  }

  // A batch has no name here. Only the ids in its results show whose it is, so those of the right size are awaited.
  BatchSearch find(const BatchOrder& order, const std::set<std::string>& others) override {
    BatchSearch search;
    std::set<std::string>& ruled_out = ruled_out_[order.label];
    client_.each_listed(url(""), "after_id", [&](const Json& batch) {
      if (is_before_order(seconds_until_rfc3339(string_at(batch, "created_at"), 0).value_or(0), order)) return false;
      const std::string id = client_.required(batch, "id");
      const std::size_t requests = requests_in(batch);
      if ((requests != order.requests && requests != 0) || others.contains(id) || ruled_out.contains(id)) return true;
      if (string_at(batch, "processing_status") != "ended") {
        search.is_uncertain = true;
      } else if (holds_request_of(batch, order)) {
        search = {.id = id};
      } else {
        ruled_out.insert(id);
      }
      return search.id.empty();
    });
    return search;
  }

  BatchStatus status(const std::string& id) override {
    const Json batch = client_.get(url("/" + percent_encode(id)));
    const std::string state = string_at(batch, "processing_status");
    if (state == "in_progress" || state == "canceling") return {};
    if (state != "ended") client_.throw_unexpected(batch);
    const Json& counts = member(batch, "request_counts");
    return {.state = token_count(counts, "canceled") > 0 ? BatchStatus::State::cancelled : BatchStatus::State::ended,
            .answered = static_cast<std::size_t>(token_count(counts, "succeeded")),
            .result_urls = {results_url(batch)}};
  }

  std::size_t each_result(const BatchStatus& status, const TakeResult& take) override {
    std::size_t unread = 0;
    client_.each_line(status.result_urls.front(),
                      [&](const Json& line) { unread += take_anthropic_result(line, take) ? 0 : 1; });
    return unread;
  }

 private:
  std::string url(const std::string& path) const { return client_.endpoint().url("/v1", "/messages/batches" + path); }

  // The key goes only where the user sent it, which behind a gateway is not where the vendor points.
  std::string results_url(const Json& batch) const {
    std::string given = string_at(batch, "results_url");
    const Endpoint& endpoint = client_.endpoint();
    if (endpoint.query.empty() && origin_of(given) == origin_of(endpoint.base)) return given;
    return url("/" + percent_encode(client_.required(batch, "id")) + "/results");
  }

  bool holds_request_of(const Json& batch, const BatchOrder& order) const {
    bool holds = false;
    client_.each_line(results_url(batch), [&](const Json& line) {
      holds = holds || string_at(line, "custom_id").starts_with(order.label);
    });
    return holds;
  }

  BatchClient client_;
  // By label.
  std::map<std::string, std::set<std::string>> ruled_out_;
};

}  // namespace

std::unique_ptr<BatchApi> anthropic_batch_api(BatchClient client) {
  return std::make_unique<AnthropicBatches>(std::move(client));
}

}  // namespace evenhand
