#include "models/local/chat_template.hpp"

#include <algorithm>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "domain/message_json.hpp"
#include "models/chat_json.hpp"

namespace evenhand {
namespace {

std::string render_request(const RenderChat& render, const Request& request) {
  Json chat = {{"messages", chat_messages(request, ArgumentForm::object)}};
  add_chat_tools(chat, request);
  return render(chat);
}

// Some templates refuse a system turn, and some drop it without an error.
std::optional<std::string> render_with_system(const RenderChat& render, Request request) {
  try {
    std::string text = render_request(render, request);
    request.system += " and more";
    if (text != render_request(render, request)) return text;
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Request with_system_in_first_turn(Request request) {
  const std::string lead = request.system + "\n\n";
  request.system.clear();
  if (!request.conversation) {
    request.prompt.insert(0, lead);
    return request;
  }
  Conversation conversation = *request.conversation;
  std::vector<Message>& messages = conversation.messages;
  const auto first = std::ranges::find(messages, Message::Role::user, &Message::role);
  if (first == messages.end()) throw InputError("it has no place for the system prompt");
  first->content.insert(0, lead);
  request.conversation = std::make_shared<const Conversation>(std::move(conversation));
  return request;
}

// Renders the conversation with a marker in place of each text, since templates trim and escape the real ones.
std::string what_is_dropped(const RenderChat& render, Request request) {
  struct Marker {
    std::string text;
    std::string stands_for;
  };
  std::vector<Marker> markers;
  const auto mark = [&](std::string& text, std::string stands_for) {
    text = markers.emplace_back(Marker{fmt::format("marker{}x", markers.size()), std::move(stands_for)}).text;
  };
  Conversation marked = *request.conversation;
  for (Tool& tool : marked.tools) mark(tool.name, "the tools");
  for (Message& message : marked.messages) {
    if (!message.content.empty()) mark(message.content, fmt::format("a message of the role {}", name_of(message.role)));
    for (ToolCall& call : message.tool_calls) mark(call.name, "a tool call");
  }
  request.conversation = std::make_shared<const Conversation>(std::move(marked));
  const std::string text = render_request(render, request);
  const auto lost = std::ranges::find_if(markers, [&](const Marker& marker) { return !contains(text, marker.text); });
  return lost == markers.end() ? "" : lost->stands_for;
}

// A model writes calls as its template does. One in another form would pass for a reply that calls nothing.
bool writes_readable_calls(const RenderChat& render, const std::vector<Tool>& tools) {
  Conversation example{.messages = {{.content = "Go."}}, .tools = tools};
  const ToolCall call = add_assistant_turn(example, "", {{.name = "example", .arguments = R"({"a":1})"}}).tool_calls[0];
  example.messages.push_back({.role = Message::Role::tool, .content = "Done.", .tool_call_id = call.id});
  const std::string text = render_request(render, {.conversation = std::make_shared<const Conversation>(example)});
  const std::size_t last = text.rfind(tool_call_opening);
  if (last == std::string::npos) return false;
  const Reply read = with_tool_calls_apart({.text = text.substr(last)});
  return std::ranges::any_of(read.tool_calls, [&](const ToolCall& found) {
    return found.name == call.name && found.arguments == call.arguments;
  });
}

std::string problem_with_template(const RenderChat& render, const Request& request) {
  if (const std::string dropped = what_is_dropped(render, request); !dropped.empty())
    return "its chat template leaves out " + dropped;
  const std::vector<Tool>& tools = request.conversation->tools;
  if (tools.empty() || writes_readable_calls(render, tools)) return "";
  return "its tool calls are in a form that Evenhand cannot read. Serve it with vLLM, llama.cpp or Ollama";
}

}  // namespace

ChatPrompt chat_prompt(const RenderChat& render, const Request& request) try {
  auto text = request.system.empty() ? std::nullopt : render_with_system(render, request);
  const bool moves_system = !text && !request.system.empty();
  const Request sent = moves_system ? with_system_in_first_turn(request) : request;
  if (!text) text = render_request(render, sent);
  if (std::string problem = sent.conversation ? problem_with_template(render, sent) : ""; !problem.empty())
    return {.problem = std::move(problem)};
  return {.text = std::move(*text), .has_moved_system = moves_system};
} catch (const InputError& error) {
  // A template that fails on a single prompt is broken. One that fails on a conversation may take the next.
  if (!request.conversation) throw;
  return {.problem = error.what()};
}

Reply with_tool_calls_apart(Reply reply) {
  const std::string_view opening = tool_call_opening;
  const std::string_view closing = tool_call_closing;
  reply = with_reasoning_apart(std::move(reply));
  std::string text;
  std::string_view rest = reply.text;
  for (std::size_t begin = 0; (begin = rest.find(opening)) != std::string_view::npos;) {
    text += rest.substr(0, begin);
    rest.remove_prefix(begin + opening.size());
    const std::size_t end = std::min(rest.find(closing), rest.size());
    const std::string_view written = trim(rest.substr(0, end));
    const auto json = try_parse_json(written);
    reply.tool_calls.push_back(json ? tool_calls_from(Json::array({*json})).front()
                                    : ToolCall{.arguments = std::string(written)});
    rest.remove_prefix(std::min(end + closing.size(), rest.size()));
  }
  if (reply.tool_calls.empty()) return reply;
  text += rest;
  reply.text = trim(text);
  return reply;
}

}  // namespace evenhand
