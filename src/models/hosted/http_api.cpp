// Any endpoint that takes JSON, in the format that evenhand.toml describes.

#include <fmt/ranges.h>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "domain/message_json.hpp"
#include "models/hosted/body_template.hpp"
#include "models/hosted/chat_api.hpp"
#include "models/hosted/http_endpoint.hpp"
#include "models/hosted/json_pointer.hpp"
#include "models/stop_reasons.hpp"
#include "models/usage.hpp"

namespace evenhand {
namespace {

bool is_some_text(const Json* value) {
  return value != nullptr && value->is_string() && !trim(value->get_ref<const std::string&>()).empty();
}

// Where the response seems to hold tool calls, or "".
std::string pointer_to_calls(const Json& body) {
  static const Pattern name(R"((?i)\A(?:tool|function)_?calls?\z)");
  const auto found = pointers_to(body, 1, [](const std::string& key, const Json& value) {
    return value.is_structured() && !value.empty() && name.found_in(key);
  });
  return found.empty() ? "" : found.front();
}

class HttpApi : public ChatApi {
 public:
  HttpApi(HttpSettings settings, BodyTemplate body, HttpEndpoint endpoint)
      : ChatApi(std::move(endpoint.endpoint)),
        settings_(std::move(settings)),
        body_(std::move(body)),
        variables_(std::move(endpoint.body_variables)) {}

  Headers headers() const override {
    if (endpoint().api_key.empty()) return {};
    return {{"Authorization", "Bearer " + endpoint().api_key}};
  }

  Call call(const Request& request, const Json& /*extra*/) const override {
    return {endpoint().base + endpoint().query, body_.filled(request, variables_)};
  }

  std::optional<Reply> reply(const Json& body) const override {
    const Json* text = value_at(body, settings_.reply);
    Reply reply = reply_without_text(body);
    if (is_some_text(text) && reply.stop != Stop::failed) reply.text = text->get<std::string>();
    // Text of another type, such as a list of parts, must not be lost beside the calls.
    const bool is_silent = text == nullptr || text->is_null() || text->is_string();
    const bool needs_no_text = !reply.tool_calls.empty() || reply.stop != Stop::finished;
    if (reply.text.empty() && !(is_silent && needs_no_text)) return std::nullopt;
    return reply;
  }

  std::variant<Reply, Fault> result(const HttpResponse& response, const Json& body) const override {
    const std::string type = lower(response.header("content-type"));
    const bool is_whole = settings_.reply.empty() && !body.is_string();
    // A gateway's page, a stream of events or a body that was cut.
    if (body.is_null() && !(is_whole && type.starts_with("text/plain"))) {
      return Fault{
          .kind = contains(type, "event-stream") ? Fault::Kind::final : Fault::Kind::passing,
          .message = fmt::format("the response is not one JSON value ({}): {}",
                                 type.empty() ? "no content type" : valid_utf8(type), valid_utf8(trim(response.body))),
          .maybe_billed = true};
    }
    std::optional<Reply> read = is_whole ? whole_reply(response, body) : reply(body);
    if (!read) return unreadable(why_no_text(body));
    if (read->stop == Stop::failed) return Fault{.message = read->text, .maybe_billed = true};
    // Calls that were missed would be scored as a tool that is never called.
    if (const std::string missed = read->tool_calls.empty() ? pointer_to_calls(body) : ""; !missed.empty()) {
      if (settings_.tool_calls.empty()) {
        add_note(*read, "its responses hold tool calls, which are not read. Give it tool_calls, a JSON pointer");
      } else if (value_at(body, settings_.tool_calls) == nullptr && !is_in_history(missed)) {
        return unreadable(fmt::format(R"(tool_calls = "{}" finds nothing, but the response has calls at {})",
                                      settings_.tool_calls, missed));
      }
    }
    return std::move(*read);
  }

  bool takes_schema() const override { return body_.has("schema"); }
  bool takes_conversation_id() const override { return body_.has("conversation_id"); }
  bool has_own_body() const override { return true; }

  std::string problem_with(const Conversation& conversation) const override {
    if (!conversation.tools.empty() && !body_.has("tools")) return R"(its body has no "{tools}")";
    if (!conversation.tools.empty() && settings_.tool_calls.empty())
      return "it has no tool_calls, the JSON pointer to the calls in its response";
    if (body_.has("messages")) return "";
    // A tool's result would come after the prompt.
    if (!conversation.tools.empty() || conversation.messages.back().role != Message::Role::user)
      return R"(its body has no "{messages}" for the results of tools)";
    return body_.has("history") ? "" : R"(its body has no "{messages}" or "{history}" for the earlier turns)";
  }

  std::string problem_with_request(const Request& request) const override {
    if (!request.schema.empty() && !takes_schema()) return R"(its body has no "{schema}")";
    if (request.system.empty() || body_.has("system") || body_.has("messages") || body_.has("history")) return "";
    return R"(its body has no "{system}" or "{messages}" for the system prompt)";
  }

 private:
  static Fault unreadable(std::string message) {
    return {.kind = Fault::Kind::final, .message = std::move(message), .maybe_billed = true};
  }

  // An application may send back the whole conversation, with the calls of earlier turns, of which `-` takes the last.
  bool is_in_history(const std::string& pointer) const {
    const auto last = settings_.tool_calls.find("/-/");
    return last != std::string::npos && pointer.starts_with(settings_.tool_calls.substr(0, last + 1));
  }

  Reply reply_without_text(const Json& body) const {
    const auto at = [&](const std::string& pointer) {
      const Json* value = pointer.empty() ? nullptr : value_at(body, pointer);
      return value == nullptr ? Json() : *value;
    };
    Reply reply{.prompt_tokens = token_count(at(settings_.input_tokens)),
                .completion_tokens = token_count(at(settings_.output_tokens)),
                .tool_calls = tool_calls_from(at(settings_.tool_calls))};
    // With no count of its output, the budget must charge the most that the request could cost.
    if (!at(settings_.output_tokens).is_number()) reply.prompt_tokens = 0;
    if (const Json reason = at(settings_.stop_reason); reason.is_string()) set_stop(reply, reason.get<std::string>());
    return reply;
  }

  std::optional<Reply> whole_reply(const HttpResponse& response, const Json& body) const {
    Reply reply = reply_without_text(body);
    if (reply.stop != Stop::failed) reply.text = valid_utf8(trim(response.body));
    return reply.text.empty() ? std::nullopt : std::optional(std::move(reply));
  }

  std::string why_no_text(const Json& body) const {
    const auto texts = pointers_to(body, 4, [](const std::string&, const Json& value) { return is_some_text(&value); });
    const Json* found = value_at(body, settings_.reply);
    const bool is_data = found != nullptr && !found->is_null() && !found->is_string();
    return fmt::format(R"(reply = "{}" finds {}.{}{} The response's shape is {})", settings_.reply,
                       found == nullptr ? "nothing" : "no text",
                       is_data ? R"( To read a value that is not text, set reply = "" and [read] field.)" : "",
                       texts.empty() ? "" : fmt::format(" There is text at {}.", fmt::join(texts, ", ")),
                       shape_of(body));
  }

  HttpSettings settings_;
  BodyTemplate body_;
  Tags variables_;
};

}  // namespace

std::unique_ptr<ChatApi> http_api(const Context& context, const ModelSpec& spec) {
  BodyTemplate body(spec.http.value().body);
  for (const auto& [slot, is_set] :
       {std::pair{"temperature", spec.temperature.has_value()}, std::pair{"top_p", spec.top_p.has_value()}}) {
    if (is_set && !body.has(slot))
      context.warn(fmt::format(R"({0}: {1} is not sent, since its body has no "{{{1}}}")", spec.name, slot));
  }
  HttpEndpoint endpoint = http_endpoint(context, spec, body);
  return std::make_unique<HttpApi>(*spec.http, std::move(body), std::move(endpoint));
}

}  // namespace evenhand
