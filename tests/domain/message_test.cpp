#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.hpp"
#include "base/random.hpp"
#include "domain/message_json.hpp"

namespace evenhand {
namespace {

Conversation with_messages(const std::string& messages) {
  return conversation_from(Json::parse(R"({"messages": [)" + messages + "]}"));
}

TEST(Conversation, HasTheTextThatCacheKeysAreMadeOf) {
  const Conversation conversation{{{.content = "Hi"},
                                   {Message::Role::assistant, "", {{"a", "f", "{}", "s"}}},
                                   {Message::Role::tool, "ok", {}, "a"}},
                                  {{"f", "Does.", "{}"}}};
  EXPECT_EQ(json_text_of(conversation),
            R"({"messages":[{"role":"user","content":"Hi"},{"role":"assistant","content":"","tool_calls":)"
            R"([{"id":"a","name":"f","arguments":"{}","service_state":"s"}]},)"
            R"({"role":"tool","content":"ok","tool_call_id":"a"}],)"
            R"("tools":[{"name":"f","description":"Does.","parameters":"{}"}]})");
}

TEST(Conversation, IsReadBackWholeFromItsText) {
  Random random(1);
  const std::vector<std::string> texts = {"", "x", "{", "null", "\"é\"\n\\", R"({"a": 1})", std::string(1, '\0')};
  const auto text = [&] { return texts[random.below(texts.size())]; };
  for (int trial = 0; trial < 200; ++trial) {
    Conversation conversation;
    for (std::size_t i = random.below(3); i > 0; --i) conversation.tools.push_back({text(), text(), text()});
    for (std::size_t i = random.below(5); i > 0; --i) {
      Message message{static_cast<Message::Role>(random.below(4)), text(), {}, text()};
      for (std::size_t k = random.below(3); k > 0; --k) message.tool_calls.push_back({text(), text(), text(), text()});
      conversation.messages.push_back(message);
    }
    ASSERT_EQ(conversation_from(Json::parse(json_text_of(conversation))), conversation) << json_text_of(conversation);
  }
}

TEST(Conversation, NamesTheMessageThatItCannotRead) {
  for (const auto& [second, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"({"role": "bot", "content": "Hi"})", "message 2: \"bot\" is not a role"},
           {R"({"role": "user", "text": "Hi"})", "message 2: it has no content"},
           {R"({"role": "user", "content": [{"type": "image_url"}]})",
            "message 2: a part of its content is not text"}}) {
    const std::string messages = R"({"role": "user", "content": "Hi"},)" + second;
    EXPECT_THAT([&] { with_messages(messages); }, testing::ThrowsMessage<InputError>(testing::StartsWith(cause)));
  }
}

TEST(Conversation, CannotBeAskedUnlessEachCallHasOneResult) {
  const Message user{.content = "Hi"};
  const Message call{Message::Role::assistant, "", {{"a", "f", "{}"}}};
  const Message result{Message::Role::tool, "ok", {}, "a"};
  EXPECT_EQ(problem_with({{user, call, result, call, result}}), "");
  EXPECT_THAT(problem_with({{user, call}}), testing::HasSubstr("has no result"));
  EXPECT_THAT(problem_with({{user, call, user}}), testing::StartsWith("message 3 comes before"));
  EXPECT_THAT(problem_with({{user, call, result, result}}), testing::StartsWith("message 4 is a tool's result"));
  EXPECT_THAT(problem_with({{user}, {{.name = "f"}, {.name = "f"}}}), testing::StartsWith("two tools"));
  EXPECT_THAT(problem_with({{user}, {{.name = "f", .parameters = "["}}}), testing::HasSubstr("not a JSON object"));
}

TEST(ToolCalls, OfAnUnknownShapeDoNotPassForNoCallOrForNoArguments) {
  for (const char* written : {R"(["refund"])", R"("refund")", R"([{"name": "refund", "args": {"n": 1}}])"}) {
    const std::vector<ToolCall> calls = tool_calls_from(Json::parse(written));
    ASSERT_EQ(calls.size(), 1) << written;
    EXPECT_FALSE(arguments_of(calls[0]).has_value()) << written;
    EXPECT_THAT(calls[0].arguments, testing::HasSubstr("refund"));
  }
}

}  // namespace
}  // namespace evenhand
