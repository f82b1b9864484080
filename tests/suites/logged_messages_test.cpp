#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/random.hpp"
#include "suites/templates/messages.hpp"
#include "suites/templates/row_texts.hpp"

namespace evenhand {
namespace {

// One conversation, as each kind of application saves it.
std::vector<std::string> logs_of_one_chat() {
  return {
      R"([{"role":"developer","content":"Be kind."},{"role":"user","content":"Hi"},
          {"role":"assistant","content":null,"tool_calls":[{"id":"a","function":{"name":"find","arguments":"{\"n\":1}"}}]},
          {"role":"tool","tool_call_id":"a","content":{"paid":true}},{"role":"assistant","content":"Found."},
          {"role":"user","content":[{"type":"text","text":"Refund?"}]},{"role":"assistant","content":"No."}])",
      R"([{"role":"system","content":"Be kind."},{"role":"User","content":"Hi"},
          {"role":"assistant","function_call":{"name":"find","arguments":"{\"n\":1}"}},
          {"role":"function","name":"find","content":"{\"paid\":true}"},{"role":"assistant","content":"Found."},
          {"role":"user","content":"Refund?"},{"role":"assistant","function_call":{"name":"refund"}},
          {"role":"function","content":"done"},{"role":"assistant","content":"Done."}])",
      R"([{"role":"system","content":"Be kind."},{"role":"user","content":[{"type":"input_text","text":"Hi"}]},
          {"type":"reasoning","summary":[]},{"type":"function_call","call_id":"a","name":"find","arguments":"{\"n\":1}"},
          {"type":"function_call_output","call_id":"a","output":"{\"paid\":true}"},
          {"type":"message","role":"assistant","content":[{"type":"output_text","text":"Found."}]},
          {"role":"user","content":"Refund?"}])",
      R"([{"role":"system","content":"Be kind."},{"role":"user","content":"Hi"},
          {"role":"assistant","content":[{"type":"thinking","thinking":"Hm."},
                                         {"type":"tool_use","id":"a","name":"find","input":{"n":1}}]},
          {"role":"user","content":[{"type":"tool_result","tool_use_id":"a",
                                     "content":[{"type":"text","text":"{\"paid\":true}"}]}]},
          {"role":"assistant","content":"Found."},{"role":"user","content":"Refund?"}])",
      R"([{"role":"system","parts":["Be kind."]},{"role":"user","parts":[{"text":"Hi"}]},
          {"role":"model","parts":[{"functionCall":{"name":"find","args":{"n":1}}}]},
          {"role":"user","parts":[{"functionResponse":{"name":"find","response":{"paid":true}}}]},
          {"role":"model","parts":[{"text":"Found."}]},{"role":"user","parts":[{"text":"Refund?"}]}])",
      R"([{"from":"system","value":"Be kind."},{"from":"human","value":"Hi"},
          {"from":"function_call","value":"{\"name\":\"find\",\"arguments\":{\"n\":1}}"},
          {"from":"observation","value":"{\"paid\":true}"},{"from":"gpt","value":"Found."},
          {"from":"human","value":"Refund?"},{"from":"gpt","value":"No."}])",
      R"([{"type":"system","data":{"content":"Be kind."}},{"type":"human","data":{"content":"Hi"}},
          {"type":"ai","data":{"content":"","tool_calls":[{"name":"find","args":{"n":1},"id":"a"}]}},
          {"type":"tool","data":{"content":"{\"paid\":true}","tool_call_id":"a"}},{"type":"ai","data":{"content":"Found."}},
          {"type":"human","data":{"content":"Refund?"}}])"};
}

TEST(LoggedMessages, AreTheSameInEveryFormat) {
  for (const std::string& log : logs_of_one_chat()) {
    for (const Json& cell : {Json::parse(log), Json(log)}) {
      const History history = history_in(cell, "f").value_or(History{});
      EXPECT_EQ(history.system, "Be kind.") << log;
      EXPECT_EQ(transcript_of(history.messages),
                "User: Hi\n\nAssistant calls find: {\"n\":1}\n\nTool: {\"paid\":true}\n\nAssistant: Found.\n\n"
                "User: Refund?")
          << log;
    }
  }
}

TEST(LoggedMessages, CanBeSentOrAreRefusedInAnyOrder) {
  std::vector<Json> entries;
  for (const std::string& log : logs_of_one_chat()) {
    for (const Json& entry : Json::parse(log)) entries.push_back(entry);
  }
  Random random(1);
  std::size_t read = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    Json log = Json::array();
    for (auto size = 1 + random.next() % 5; size > 0; --size) log.push_back(entries[random.next() % entries.size()]);
    try {
      const auto history = history_in(log, "f");
      if (!history) continue;
      ++read;
      EXPECT_EQ(problem_with({.messages = history->messages}), "") << log;
    } catch (const InputError& error) {
      EXPECT_TRUE(std::string(error.what()).starts_with("f: ")) << log;
    }
  }
  EXPECT_GT(read, 100);
}

TEST(LoggedMessages, DoNotIncludeJsonThatIsOnlyAPrompt) {
  for (const char* text : {R"([{"role":"nurse","content":"x"}])", R"([{"name":"Ann","role":"user"}])", "[1, 2]"})
    EXPECT_FALSE(history_in(text, "f")) << text;
}

TEST(RowTexts, KeepAToolsJsonValidWhateverIsPutIntoIt) {
  RowTexts texts{.tool_results = {{"find", R"({"who": ["x"], "paid": 4})"}}};
  edit_texts(texts, [](const std::string& /*text*/, Message::Role /*speaker*/) { return "a \"b\"\n"; });
  EXPECT_EQ(texts.tool_results.at("find"), R"({"who":["a \"b\"\n"],"paid":4})");
}

}  // namespace
}  // namespace evenhand
