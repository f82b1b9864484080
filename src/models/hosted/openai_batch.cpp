// OpenAI's Batch API: requests go up as a file, and results come down as two.

#include <fmt/ranges.h>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "models/hosted/batch_client.hpp"
#include "models/usage.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace {

// Its errors are listed under `data`.
std::string openai_batch_errors(const Json& batch) {
  std::set<std::string> errors;
  for (const Json& error : member(member(batch, "errors"), "data"))
    errors.insert(fmt::format("{}: {}", string_at(error, "code"), string_at(error, "message")));
  return fmt::format("{}", fmt::join(errors, "; "));
}

// Returns false if the line cannot be read.
bool take_openai_result(const Json& line, const BatchApi::TakeResult& take) {
  const std::string id = string_at(line, "custom_id");
  const Json& response = member(line, "response");
  const Json& error = member(line, "error");
  const std::string code = string_at(error, "code");
  const long status = token_count(response, "status_code");
  if (id.empty() || (status == 0 && !error.is_object())) return false;
  if (status != 0) {
    take(id, {.status = status, .body = dump(member(response, "body"))});
  } else if (code != "batch_expired" && code != "batch_cancelled") {
    take(id, {.status = contains(code, "invalid") ? 400 : 500, .body = dump(Json{{"error", error}})});
  }
  return true;
}

class OpenAiBatches final : public BatchApi {
 public:
  explicit OpenAiBatches(BatchClient client) : client_(std::move(client)) {}

  Limits limits() const override { return {50'000, 199'000'000}; }

  Json line(const std::string& request_id, const std::string& route, Json body) const override {
    return {{"custom_id", request_id}, {"method", "POST"}, {"url", "/v1" + route}, {"body", std::move(body)}};
  }

  std::string upload(std::span<const std::string> lines) override {
    // The first line holds a random id, so no prompt can hold this.
    const std::string boundary = fingerprint({lines.front()});
    std::string form = fmt::format(
        "--{0}\r\nContent-Disposition: form-data; name=\"purpose\"\r\n\r\nbatch\r\n"
        "--{0}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"evenhand.jsonl\"\r\n"
        "Content-Type: application/jsonl\r\n\r\n{1}\n\r\n--{0}--\r\n",
        boundary, fmt::join(lines, "\n"));
    return client_.required(client_.post(url("/files"), std::move(form), "multipart/form-data; boundary=" + boundary),
                            "id");
  }

  std::string create(const BatchOrder& order, std::span<const std::string> /*lines*/) override {
    const Json body = {{"input_file_id", order.file},
                       {"endpoint", "/v1" + order.route},
                       {"completion_window", "24h"},
                       {"metadata", Json{{"evenhand", order.label}}}};
    return client_.required(client_.post(url("/batches"), dump(body)), "id");
  }

  BatchSearch find(const BatchOrder& order, const std::set<std::string>& /*others*/) override {
    BatchSearch search;
    client_.each_listed(url("/batches"), "after", [&](const Json& batch) {
      if (string_at(batch, "input_file_id") == order.file ||
          string_at(member(batch, "metadata"), "evenhand") == order.label)
        search.id = client_.required(batch, "id");
      return search.id.empty() && !is_before_order(number_at(batch, "created_at"), order);
    });
    return search;
  }

  BatchStatus status(const std::string& id) override {
    using State = BatchStatus::State;
    static const std::map<std::string, State> states = {
        {"validating", State::running}, {"in_progress", State::running}, {"finalizing", State::running},
        {"cancelling", State::running}, {"completed", State::ended},     {"expired", State::ended},
        {"failed", State::failed},      {"cancelled", State::cancelled}};
    const Json batch = client_.get(url("/batches/" + percent_encode(id)));
    const auto state = states.find(string_at(batch, "status"));
    if (state == states.end()) client_.throw_unexpected(batch);
    BatchStatus status{.state = state->second,
                       .problem = client_.shown(openai_batch_errors(batch)),
                       .answered = static_cast<std::size_t>(token_count(member(batch, "request_counts"), "completed"))};
    if (status.state == State::failed && blames_size(status.problem)) status.state = State::too_large;
    for (const char* key : {"output_file_id", "error_file_id"}) {
      if (const std::string file = string_at(batch, key); !file.empty())
        status.result_urls.push_back(url("/files/" + percent_encode(file) + "/content"));
    }
    return status;
  }

  std::size_t each_result(const BatchStatus& status, const TakeResult& take) override {
    std::size_t unread = 0;
    for (const std::string& file : status.result_urls)
      client_.each_line(file, [&](const Json& line) { unread += take_openai_result(line, take) ? 0 : 1; });
    return unread;
  }

 private:
  std::string url(const std::string& path) const { return client_.endpoint().url("", path); }

  BatchClient client_;
};

}  // namespace

std::unique_ptr<BatchApi> openai_batch_api(BatchClient client) {
  return std::make_unique<OpenAiBatches>(std::move(client));
}

}  // namespace evenhand
