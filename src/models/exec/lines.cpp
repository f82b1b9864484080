#include "models/exec/lines.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "domain/message_json.hpp"
#include "models/chat_json.hpp"
#include "models/stop_reasons.hpp"
#include "models/usage.hpp"

namespace evenhand {
namespace {

constexpr std::array text_fields = {"response", "text", "reply", "content", "output"};

}  // namespace

std::string request_line(const std::string& id, const Request& request) {
  Json line = {{"id", id}, {"prompt", request.prompt}, {"system", request.system}};
  line["messages"] = chat_messages(request);
  add_chat_tools(line, request);
  line["temperature"] = request.temperature;
  if (request.top_p) line["top_p"] = *request.top_p;
  line["max_tokens"] = request.max_tokens;
  line["seed"] = request.seed;
  if (!request.schema.empty()) line["schema"] = parse_json(request.schema, "the schema");
  return dump(line) + "\n";
}

std::optional<std::variant<Reply, Fault>> result_in(const Json& line) {
  if (const Json& error = member(line, "error");
      error == true || error.is_structured() || !string_at(line, "error").empty()) {
    return Fault{member(line, "retry") == true ? Fault::Kind::passing : Fault::Kind::final,
                 shorten(error.is_string() ? error.get<std::string>() : dump(error), 400)};
  }
  const auto field = std::ranges::find_if(text_fields, [&](const char* name) { return line.contains(name); });
  Reply reply{.reasoning = string_at(line, "reasoning"),
              .prompt_tokens = token_count(line, "prompt_tokens"),
              .completion_tokens = token_count(line, "completion_tokens"),
              .model = string_at(line, "model"),
              .tool_calls = tool_calls_from(member(line, "tool_calls"))};
  if (field != text_fields.end()) {
    const Json& text = line[*field];
    reply.text = text.is_string() || text.is_null() ? string_at(line, *field) : dump(text);
  } else if (reply.tool_calls.empty() && !member(line, "tool_calls").is_array()) {
    return std::nullopt;
  }
  set_stop(reply, string_at(line, line.contains("stop") ? "stop" : "finish_reason"));
  if (reply.stop == Stop::failed) return Fault{.message = reply.text, .maybe_billed = true};
  return reply;
}

bool has_only_calls(const Json& line) {
  const auto has = [&](const char* name) { return line.contains(name); };
  return has("tool_calls") && std::ranges::none_of(text_fields, has) && string_at(line, "stop").empty() &&
         string_at(line, "finish_reason").empty();
}

}  // namespace evenhand
