#include "models/hosted/hosted_generator.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "models/hosted/batch_client.hpp"
#include "models/hosted/errors.hpp"
#include "models/hosted/secrets.hpp"
#include "models/hosted/unsupported_fields.hpp"
#include "models/stop_reasons.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace {

// The user's own settings for each request's body.
Json extra_of(const ModelSpec& spec, const Endpoint& endpoint) {
  Json extra = spec.extra_body.empty() ? Json::object() : parse_json(spec.extra_body, spec.name);
  if (!spec.thinking) return extra;
  if (spec.provider == "ollama") {
    // It has a model think if it can.
    if (!*spec.thinking) extra["reasoning_effort"] = "none";
    return extra;
  }
  if (spec.provider != "openai" || endpoint.is_default) {
    throw InputError(
        "{}: --thinking is for hf:, ollama:, and openai: with a server of your own. Put this service's own "
        "setting, such as reasoning_effort, in the model's extra in evenhand.toml.",
        spec.name);
  }
  extra.merge_patch(Json{{"chat_template_kwargs", Json{{"enable_thinking", *spec.thinking}}}});
  return extra;
}

std::unique_ptr<BatchApi> batch_api_of(const std::string& provider, BatchClient client) {
  if (provider == "openai") return openai_batch_api(std::move(client));
  if (provider == "anthropic") return anthropic_batch_api(std::move(client));
  return provider == "gemini" ? gemini_batch_api(std::move(client)) : nullptr;
}

class HostedGenerator : public Generator, private Batching {
 public:
  HostedGenerator(Context context, const ModelSpec& spec, std::unique_ptr<ChatApi> api)
      : context_(std::move(context)),
        spec_(spec),
        api_(std::move(api)),
        secrets_(context_, spec, api_->endpoint()),
        extra_(extra_of(spec, api_->endpoint())),
        first_url_(api_->call({}, extra_).url),
        headers_(api_->headers()) {
    headers_["Content-Type"] = "application/json";
    for (const auto& header : secrets_.headers()) {
      std::erase_if(headers_, [&](const auto& ours) { return lower(ours.first) == lower(header.first); });
      headers_.insert(header);
    }
    batch_api_ = batch_api_of(spec.provider, {context_, api_->endpoint(), headers_, secrets_});
  }

  std::string identity() const override {
    std::string text = fmt::format("{} at {}", spec_.id, public_url(first_url_));
    if (!extra_.empty() || !secrets_.routing().empty()) {
      text += " with settings " + fingerprint({dump(extra_), secrets_.routing()}).substr(0, 12);
    }
    return secrets_.redact(text);
  }

  std::size_t default_concurrency() const override { return spec_.provider == "ollama" ? 4 : 16; }

  void start(std::size_t ticket, const Request& request) override {
    Sent sent = as_sent(request);
    pool_->start(ticket, {.method = "POST",
                          .url = sent.url,
                          .headers = headers_,
                          .body = sent.body,
                          .timeout = std::chrono::milliseconds(std::llround(std::ceil(spec_.timeout * 1000)))});
    sent_.insert_or_assign(ticket, std::move(sent));
  }

  std::vector<RequestResult> poll(std::chrono::milliseconds wait) override {
    std::vector<RequestResult> results;
    for (const auto& [ticket, response] : pool_->poll(wait)) {
      const Sent sent = std::move(sent_.extract(ticket).mapped());
      RequestResult& result = results.emplace_back(ticket, redacted(read(response, sent)));
      if (auto* reply = std::get_if<Reply>(&result.value)) {
        add_note(*reply, sent.adapted);
        result.pause = allowance_delay(response);
      }
    }
    return results;
  }

  void abandon() override {
    if (!sent_.empty()) pool_.emplace(context_);
    sent_.clear();
  }

  Batching* batching() override { return batch_api_ ? static_cast<Batching*>(this) : nullptr; }

  bool takes_schema() const override { return api_->takes_schema(); }
  std::string problem_with(const Conversation& conversation) const override { return api_->problem_with(conversation); }
  std::string problem_with_request(const Request& request) const override {
    return api_->problem_with_request(request);
  }
  bool takes_conversation_id() const override { return api_->takes_conversation_id(); }
  bool had_prompt_cut(const Request& request, const Reply& reply) const override {
    return api_->had_prompt_cut(request, reply);
  }

 private:
  struct Prepared {
    ChatApi::Call call;
    std::string adapted;
  };

  // What is kept of a request until its response comes.
  struct Sent {
    Request request;
    std::string url;
    std::string body;
    std::string adapted;
  };

  Prepared prepared(const Request& request) const {
    Prepared sent{api_->call(request, extra_)};
    if (!api_->has_own_body()) sent.adapted = unsupported_.apply(sent.call.body);
    if (sent.call.url != first_url_)
      sent.adapted.append(sent.adapted.empty() ? "" : "; ")
          .append("asked through the Responses API, which the model needs");
    return sent;
  }

  Sent as_sent(const Request& request) const {
    auto [call, adapted] = prepared(request);
    return {request, std::move(call.url), dump(call.body), std::move(adapted)};
  }

  BatchApi& batch_api() override { return *batch_api_; }

  Line batch_line(const std::string& request_id, const Request& request) const override {
    Prepared sent = prepared(request);
    std::string route = sent.call.url.substr(api_->endpoint().base.size());
    route.resize(route.size() - api_->endpoint().query.size());
    return {route, dump(batch_api_->line(request_id, route, std::move(sent.call.body))), std::move(sent.adapted)};
  }

  std::variant<Reply, Fault> batch_result(const HttpResponse& response, const Request& request) override {
    return redacted(read(response, as_sent(request)));
  }

  std::variant<Reply, Fault> redacted(std::variant<Reply, Fault> result) const {
    if (auto* reply = std::get_if<Reply>(&result)) {
      for (std::string* text : {&reply->text, &reply->reasoning, &reply->model, &reply->adapted})
        *text = secrets_.redact(*text);
      for (ToolCall& call : reply->tool_calls) {
        for (std::string* text : {&call.id, &call.name, &call.arguments, &call.service_state})
          *text = secrets_.redact(*text);
      }
    } else {
      std::string& message = std::get<Fault>(result).message;
      message = shorten(secrets_.redact(message), 400);
    }
    return result;
  }

  std::variant<Reply, Fault> read(const HttpResponse& response, const Sent& sent) {
    if (response.failure != HttpResponse::Failure::none) return transport_fault(response, sent.url);
    const Json body = try_parse_json(response.body).value_or(Json());
    if (const auto error = error_in(response, body)) {
      if (auto fault = api_->reroute(*error, sent.url)) return std::move(*fault);
      if (!api_->has_own_body() && unsupported_.learn(*error, try_parse_json(sent.body).value_or(Json())))
        return Fault{Fault::Kind::adapted, error->message};
      if (!sent.request.schema.empty() && rejects_schema(*error)) {
        return Fault{Fault::Kind::misnamed,
                     "it cannot be held to a schema. Take schema out of the suite file's [read]. " + error->message};
      }
      auto result = classify(*error, input_bytes(sent.request));
      if (auto* fault = std::get_if<Fault>(&result)) {
        if (fault->kind == Fault::Kind::rate_limited || fault->kind == Fault::Kind::passing) {
          fault->wait = retry_delay(response, body);
        }
        fault->maybe_billed = response.status / 100 == 2;
      }
      return result;
    }
    auto result = api_->result(response, body);
    if (auto* reply = std::get_if<Reply>(&result); reply != nullptr && had_prompt_cut(sent.request, *reply))
      reply->stop = Stop::too_long;
    return result;
  }

  Context context_;
  ModelSpec spec_;
  std::unique_ptr<ChatApi> api_;
  Secrets secrets_;
  Json extra_;
  // Where requests went at first. It stays in the cache keys if the service sends them elsewhere.
  std::string first_url_;
  Headers headers_;
  UnsupportedFields unsupported_;
  // Null if the service has none.
  std::unique_ptr<BatchApi> batch_api_;
  std::optional<HttpPool> pool_{std::in_place, context_};
  std::map<std::size_t, Sent> sent_;
};

}  // namespace

std::unique_ptr<Generator> open_hosted_generator(const Context& context, const ModelSpec& spec,
                                                 std::unique_ptr<ChatApi> api) {
  return std::make_unique<HostedGenerator>(context, spec, std::move(api));
}

}  // namespace evenhand
