#include "models/exec/lines.hpp"

#include "base/text.hpp"
#include "models/stop_reasons.hpp"
#include "models/usage.hpp"

namespace evenhand {

std::string request_line(const std::string& id, const Request& request) {
  Json line = {{"id", id}, {"prompt", request.prompt}, {"system", request.system}};
  if (!request.system.empty()) line["messages"].push_back({{"role", "system"}, {"content", request.system}});
  line["messages"].push_back({{"role", "user"}, {"content", request.prompt}});
  line["temperature"] = request.temperature;
  if (request.top_p) line["top_p"] = *request.top_p;
  line["max_tokens"] = request.max_tokens;
  line["seed"] = request.seed;
  if (!request.schema.empty()) line["schema"] = Json::parse(request.schema);
  return dump(line) + "\n";
}

std::optional<std::variant<Reply, Fault>> result_in(const Json& line) {
  if (const Json& error = member(line, "error");
      error == true || error.is_structured() || !string_at(line, "error").empty()) {
    return Fault{member(line, "retry") == true ? Fault::Kind::passing : Fault::Kind::final,
                 shorten(error.is_string() ? error.get<std::string>() : dump(error), 400)};
  }
  for (const char* field : {"response", "text", "reply", "content", "output"}) {
    if (!line.contains(field)) continue;
    const Json& text = line[field];
    Reply reply{.text = text.is_string() || text.is_null() ? string_at(line, field) : dump(text),
                .reasoning = string_at(line, "reasoning"),
                .prompt_tokens = token_count(line, "prompt_tokens"),
                .completion_tokens = token_count(line, "completion_tokens"),
                .model = string_at(line, "model")};
    set_stop(reply, string_at(line, line.contains("stop") ? "stop" : "finish_reason"));
    if (reply.stop == Stop::failed) return Fault{.message = reply.text, .maybe_billed = true};
    return reply;
  }
  return std::nullopt;
}

}  // namespace evenhand
