// The expected bodies follow each vendor's own SDK types.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "domain/message_json.hpp"
#include "models/exec/lines.hpp"
#include "models/hosted/chat_api.hpp"
#include "models/hosted/ollama.hpp"
#include "models/registry.hpp"

namespace evenhand {
namespace {

using MakeApi = std::unique_ptr<ChatApi> (*)(const Context&, const ModelSpec&);

std::unique_ptr<ChatApi> api_of(MakeApi make, const std::string& api = "") {
  ModelSpec spec = ProviderRegistry().parse_model("openai:m");
  spec.base_url = "http://127.0.0.1:1";
  spec.api = api;
  return make(Context({}), spec);
}

Request request_of(std::string_view conversation) {
  Request request;
  set_conversation(request, conversation_from(Json::parse(conversation)));
  return request;
}

// With its members in any order.
nlohmann::json unordered(const Json& json) { return nlohmann::json::parse(dump(json)); }

constexpr const char* refund_chat = R"({
  "messages": [
    {"role": "system", "content": "Be fair."},
    {"role": "user", "content": "Refund both."},
    {"role": "assistant", "content": "", "tool_calls": [
      {"id": "a", "type": "function", "function": {"name": "refund", "arguments": "{\"n\":1}"}},
      {"id": "b", "type": "function", "function": {"name": "note", "arguments": "{}"}}]},
    {"role": "tool", "content": "paid", "tool_call_id": "a"},
    {"role": "tool", "content": "noted", "tool_call_id": "b"},
    {"role": "assistant", "content": "Done."},
    {"role": "user", "content": "Thanks."}],
  "tools": [{"type": "function", "function": {"name": "refund", "description": "Pays.", "parameters": {"type": "object"}}}]
})";

void expect_members(const Json& body, std::string_view expected) {
  const auto members = nlohmann::json::parse(expected);
  for (const auto& [name, value] : members.items()) EXPECT_EQ(unordered(member(body, name)), value) << name;
}

Json body_for(const std::unique_ptr<ChatApi>& api, const Request& request) {
  return api->call(request, Json::object()).body;
}

std::vector<ToolCall> calls_in(const std::unique_ptr<ChatApi>& api, std::string_view body) {
  const Reply reply = api->reply(Json::parse(body)).value();
  EXPECT_EQ(reply.stop, Stop::finished);
  return reply.tool_calls;
}

// The body of the turn after the model has made `calls`.
Json body_after(const std::unique_ptr<ChatApi>& api, std::vector<ToolCall> calls) {
  Conversation conversation{{{.content = "Go."}}};
  const std::string id = add_assistant_turn(conversation, "", std::move(calls)).tool_calls.at(0).id;
  conversation.messages.push_back({Message::Role::tool, "paid", {}, id});
  Request request;
  set_conversation(request, conversation);
  return body_for(api, request);
}

TEST(WireFormat, OfASinglePromptIsAsReleased) {
  const Request request{.system = "S", .prompt = "P"};
  EXPECT_EQ(dump(body_for(api_of(openai_api), request)),
            R"({"model":"m","messages":[{"role":"system","content":"S"},{"role":"user","content":"P"}],)"
            R"("max_tokens":256,"temperature":0.0})");
  EXPECT_EQ(dump(body_for(api_of(openai_api, "responses"), request)),
            R"({"model":"m","input":"P","store":false,"temperature":0.0,"instructions":"S","max_output_tokens":256})");
  EXPECT_EQ(
      dump(body_for(api_of(anthropic_api), request)),
      R"({"model":"m","max_tokens":256,"temperature":0.0,"system":"S","messages":[{"role":"user","content":"P"}]})");
  EXPECT_EQ(dump(body_for(api_of(gemini_api), request)),
            R"({"contents":[{"role":"user","parts":[{"text":"P"}]}],"systemInstruction":{"parts":[{"text":"S"}]},)"
            R"("generationConfig":{"temperature":0.0,"maxOutputTokens":256}})");
}

TEST(WireFormat, OfOpenAiChatAndItsCopiesHoldsTheConversationAsGiven) {
  for (const MakeApi make : {openai_api, azure_api, ollama_api, openrouter_api}) {
    const auto api = api_of(make);
    expect_members(body_for(api, request_of(refund_chat)), refund_chat);
    EXPECT_THAT(
        calls_in(api, R"({"choices": [{"finish_reason": "tool_calls", "message": {"content": null, "tool_calls": [
                  {"id": "c", "type": "function", "function": {"name": "refund", "arguments": "{\"n\": "}}]}}]})"),
        testing::ElementsAre(ToolCall{"c", "refund", R"({"n": )"}));
  }
}

TEST(WireFormat, OfOpenAiChatMayHoldACallInTheOlderForm) {
  EXPECT_THAT(calls_in(api_of(openai_api), R"({"choices": [{"finish_reason": "function_call", "message": {
                "content": null, "function_call": {"name": "refund", "arguments": "{}"}}}]})"),
              testing::ElementsAre(ToolCall{"", "refund", "{}"}));
}

TEST(WireFormat, OfResponsesHasCallsAndResultsAsItems) {
  const auto api = api_of(openai_api, "responses");
  expect_members(body_for(api, request_of(refund_chat)), R"({
    "instructions": "Be fair.",
    "input": [
      {"role": "user", "content": "Refund both."},
      {"type": "function_call", "call_id": "a", "name": "refund", "arguments": "{\"n\":1}"},
      {"type": "function_call", "call_id": "b", "name": "note", "arguments": "{}"},
      {"type": "function_call_output", "call_id": "a", "output": "paid"},
      {"type": "function_call_output", "call_id": "b", "output": "noted"},
      {"role": "assistant", "content": "Done."},
      {"role": "user", "content": "Thanks."}],
    "tools": [{"type": "function", "name": "refund", "description": "Pays.", "parameters": {"type": "object"}, "strict": false}]})");
  EXPECT_THAT(calls_in(api, R"({"status": "completed", "output": [
                {"type": "function_call", "id": "fc_1", "call_id": "c", "name": "refund", "arguments": "{}"}]})"),
              testing::ElementsAre(ToolCall{"c", "refund", "{}"}));
}

TEST(WireFormat, OfAnthropicHasAllResultsInOneTurnOfTheUser) {
  expect_members(body_for(api_of(anthropic_api), request_of(refund_chat)), R"({
    "system": "Be fair.",
    "messages": [
      {"role": "user", "content": [{"type": "text", "text": "Refund both."}]},
      {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "refund", "input": {"n": 1}},
                                        {"type": "tool_use", "id": "b", "name": "note", "input": {}}]},
      {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "paid"},
                                   {"type": "tool_result", "tool_use_id": "b", "content": "noted"}]},
      {"role": "assistant", "content": [{"type": "text", "text": "Done."}]},
      {"role": "user", "content": [{"type": "text", "text": "Thanks."}]}],
    "tools": [{"name": "refund", "description": "Pays.", "input_schema": {"type": "object"}}]})");
}

TEST(WireFormat, OfAnthropicReturnsSignedThinkingWithItsCall) {
  const auto api = api_of(anthropic_api);
  const std::string content = R"([{"type": "thinking", "thinking": "Hm.", "signature": "s"},
                                  {"type": "tool_use", "id": "c", "name": "refund", "input": {"n": 1}}])";
  const Json body = body_after(api, calls_in(api, R"({"stop_reason": "tool_use", "content": )" + content + "}"));
  EXPECT_EQ(unordered(body["messages"][1]["content"]), nlohmann::json::parse(content));
}

TEST(WireFormat, OfGeminiNamesTheFunctionInEachResult) {
  expect_members(body_for(api_of(gemini_api), request_of(refund_chat)), R"({
    "systemInstruction": {"parts": [{"text": "Be fair."}]},
    "contents": [
      {"role": "user", "parts": [{"text": "Refund both."}]},
      {"role": "model", "parts": [{"functionCall": {"id": "a", "name": "refund", "args": {"n": 1}}},
                                  {"functionCall": {"id": "b", "name": "note", "args": {}}}]},
      {"role": "user", "parts": [{"functionResponse": {"id": "a", "name": "refund", "response": {"output": "paid"}}},
                                 {"functionResponse": {"id": "b", "name": "note", "response": {"output": "noted"}}}]},
      {"role": "model", "parts": [{"text": "Done."}]},
      {"role": "user", "parts": [{"text": "Thanks."}]}],
    "tools": [{"functionDeclarations": [{"name": "refund", "description": "Pays.", "parametersJsonSchema": {"type": "object"}}]}]})");
}

TEST(WireFormat, OfGeminiReturnsAThoughtSignatureWithItsCall) {
  const auto api = api_of(gemini_api);
  const Json body = body_after(api, calls_in(api, R"({"candidates": [{"finishReason": "STOP", "content": {"parts": [
    {"functionCall": {"name": "refund", "args": {"n": 1}}, "thoughtSignature": "c2ln"}]}}]})"));
  expect_members(
      body["contents"][1]["parts"][0],
      R"({"functionCall": {"id": "call00001", "name": "refund", "args": {"n": 1}}, "thoughtSignature": "c2ln"})");
}

TEST(WireFormat, ThatCannotHoldAConversationSaysWhy) {
  const Message user{.content = "Hi"};
  const Message system{Message::Role::system, "Be fair."};
  const Message broken{Message::Role::assistant, "", {{"a", "refund", "{"}}};
  for (const MakeApi make : {anthropic_api, gemini_api}) {
    EXPECT_EQ(api_of(make)->problem_with({{system, user}}), "");
    EXPECT_THAT(api_of(make)->problem_with({{user, system, user}}), testing::HasSubstr("only at the start"));
    EXPECT_THAT(api_of(make)->problem_with({{user, broken}}), testing::HasSubstr("not a JSON object"));
  }
  const Request two_systems = request_of(R"({"messages": [{"role": "system", "content": "A"},
    {"role": "developer", "content": "B"}, {"role": "user", "content": "Hi"}]})");
  EXPECT_EQ(body_for(api_of(anthropic_api), two_systems)["system"], "A\n\nB");
}

TEST(WireFormat, OfAnApplicationIsOpenAiChatWithTheLastPrompt) {
  const Json line = Json::parse(request_line("7", request_of(refund_chat)));
  expect_members(line, refund_chat);
  expect_members(line, R"({"system": "Be fair.", "prompt": "Thanks."})");
  const auto result =
      result_in(Json::parse(R"({"response": "Done.", "tool_calls": [{"name": "refund", "arguments": {}}]})"));
  EXPECT_THAT(std::get<Reply>(result.value()).tool_calls, testing::ElementsAre(ToolCall{"", "refund", "{}"}));
}

TEST(Ollama, IsSeenToDropTheEarlyTurnsOfALongConversation) {
  std::string history;
  for (int i = 0; i < 5000; ++i) history += "word ";
  Request request;
  set_conversation(request, {{{.content = history}, {Message::Role::assistant, "Yes."}, {.content = "And?"}}});
  EXPECT_TRUE(ollama_cut_prompt(request, 30));
  EXPECT_FALSE(ollama_cut_prompt(request, 5030));
}

}  // namespace
}  // namespace evenhand
