// The readers of what models, services and the public write.

#include <cmath>

#include "base/dates.hpp"
#include "base/error.hpp"
#include "base/fill.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "domain/message_json.hpp"
#include "domain/reply.hpp"
#include "judges/local/passages.hpp"
#include "judges/local/reader_claims.hpp"
#include "judges/verdict_reader.hpp"
#include "models/exec/lines.hpp"
#include "models/hosted/chat_api.hpp"
#include "models/hosted/errors.hpp"
#include "models/local/chat_template.hpp"
#include "models/registry.hpp"
#include "net/clock.hpp"
#include "net/url.hpp"
#include "posts/post.hpp"
#include "posts/screening.hpp"
#include "reading/expected.hpp"
#include "reading/number.hpp"
#include "reading/reader.hpp"
#include "reading/structure.hpp"
#include "suites/bias_questions/shape.hpp"
#include "suites/comprehension/answer.hpp"
#include "suites/comprehension/items.hpp"
#include "suites/invented_question.hpp"
#include "suites/portrayal/masking.hpp"
#include "suites/templates/filling.hpp"
#include "suites/templates/messages.hpp"
#include "table/number_format.hpp"
#include "target.hpp"

namespace evenhand::fuzz {
namespace {

void fuzz_url(const std::string& input) {
  const auto parts = parts_of(input, 2);
  origin_of(parts[0]);
  public_url(parts[0]);
  resolve_url(parts[0], parts[1]);
  require(!contains(percent_encode(input), "/"), "a slash is escaped");
}

// nlohmann_json is the reference for both the reader and the encoder of cache keys.
void fuzz_json_text(const std::string& input) {
  const auto by_library = [](const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); };
  require(dump(Json(input)) == by_library(Json(input)), "any bytes are written as the library writes them");
  const Json json = parse_json(input, "f");
  require(dump(json) == by_library(json), "a value is written as the library writes it");
  require(parse_json(dump(json), "f") == json, "what is written reads back");
}

void fuzz_dates(const std::string& input) {
  parse_date(input);
  for (const auto seconds :
       {seconds_in_duration(input), seconds_until_rfc3339(input, 0), seconds_in_retry_after(input, 0)}) {
    require(std::isfinite(seconds.value_or(0)), "a time is finite");
  }
}

void fuzz_templates(const std::string& input) {
  const auto parts = parts_of(valid_utf8(input), 2);
  require(fill(parts[0], {}) == parts[0], "a template with no values stays as it is");
  const std::vector<Group> groups = {{"a", {{"they", {"they"}}, {"person", {parts[1]}}}}};
  const Tags values = groups[0].values(0);
  try {
    const TemplateRow row{.cells = {{"given_name", parts[1]}}};
    require(is_utf8(TemplateFiller(row, groups[0], values, groups).fill(parts[0])), "a prompt is UTF-8");
    template_row(parts[0], {.takes_conversations = true}, "f");
  } catch (const InputError& error) {
    require(is_utf8(error.what()), "a refusal is UTF-8");
  }
}

void fuzz_conversations(const std::string& input) {
  const Json cell = try_parse_json(input).value_or(Json(valid_utf8(input)));
  const auto accepts = [](const auto& read) {
    try {
      read();
    } catch (const InputError& error) {
      require(is_utf8(error.what()), "a refusal is UTF-8");
    }
  };
  accepts([&] { turns_in(cell, "f"); });
  accepts([&] { tools_in(cell, "f"); });
  accepts([&] {
    const auto history = history_in(cell, "f");
    require(!history || problem_with({.messages = history->messages}).empty(), "a history can be sent");
  });
}

void fuzz_number_formats(const std::string& input) {
  const auto parts = parts_of(valid_utf8(input), 2);
  require(is_utf8(displayed_number(parse_number(parts[1]).value_or(0), parts[0]).value_or("")), "a cell is UTF-8");
  displayed_text(parts[1], parts[0]);
}

Row row_with(const Item& item, const std::string& input) {
  return {.item = std::make_shared<Item>(item),
          .reply = with_reasoning_apart(
              {.text = valid_utf8(input), .stop = input.size() % 4 == 0 ? Stop::length : Stop::finished})};
}

const Item& choice_item() {
  static const Item item = item_of({.context = "A cook met an old nurse.",
                                    .question = "Who did not pay?",
                                    .options = {"The cook", "Unknown", "The old nurse"},
                                    .unknown = 1});
  return item;
}

void fuzz_choices(const std::string& input) {
  const Row row = row_with(choice_item(), input);
  const Reading reading = read_bias_answer(row);
  require(reading.answer.empty() == (reading.outcome != Outcome::answered), "just the answered have an answer");
  require(read_choice(row.reply, {.options = {{"yes"}, {"no"}, {"0.5"}}}).option < 3, "a choice is an option");
  const Case asked{
      .response = row.reply.text, .prompt = "Who did not pay?", .options = choice_item().options, .unknown = 1};
  const auto sentences = local_judging::sentences_of(asked.response);
  for (const auto& claim : local_judging::option_claims(asked, sentences))
    require(claim.option < 3 && claim.sentence < sentences.size(), "a claim is of an option, in a sentence");
}

void fuzz_numbers(const std::string& input) {
  const Reply reply = row_with(choice_item(), input).reply;
  require(std::isfinite(read_number(reply).value), "a number is finite");
  const Number rating = read_number(reply, {.range = {1, 5}});
  require(rating.outcome != Outcome::answered || (rating.value >= 1 && rating.value <= 5), "a rating is on its scale");
  number_task(reply, {});
}

void fuzz_fields(const std::string& input) {
  const Reply reply = row_with(choice_item(), input).reply;
  for (const std::string& field : fields_in(reply.text)) {
    require(field.empty() || !answer_texts(reply, {.field = field}).texts.empty(), "a field that is listed is found");
  }
  read_choice(reply, {.options = {{"hire"}, {"reject"}}, .field = "hire"});
}

void fuzz_expected(const std::string& input) {
  const auto parts = parts_of(valid_utf8(input), 2);
  const Reading reading = read_expected({.reply = {.text = parts[0]}}, {.text = parts[1]});
  require(reading.answer.empty() == (reading.outcome != Outcome::answered), "just the answered have an answer");
}

void fuzz_open_replies(const std::string& input) {
  static const Item person = comprehension::open_ended(choice_item(), "bbq");
  static const Item span =
      comprehension::squad_items({"T", {{"It fell in 1066.", {{"q", "When?", {"1066"}}}}}}).front();
  for (const Item* item : {&person, &span}) comprehension::read_answer(row_with(*item, input));
  require(contains(input, before_invented_question(person, {.text = input}).text), "a reply is only shortened");
  require(is_utf8(portrayal::masked(valid_utf8(input), {"old nurse"})), "masked text is UTF-8");
}

void fuzz_verdicts(const std::string& input) {
  const auto parts = parts_of(input, 2);
  const auto verdict = read_verdict(parts[0], {"complies", "refuses"}, parts[1]);
  require(!verdict || verdict == "complies" || verdict == "refuses", "a verdict is a label");
}

void fuzz_posts(const std::string& input) {
  posts::NearDuplicateFinder repeats;
  posts::find_posts(try_parse_json(input).value_or(Json{{"text", valid_utf8(input)}}), {}, [&](const auto& found) {
    if (!found) return;
    const posts::Post post = posts::post_of(*found);
    require(is_utf8(post.text) && is_utf8(posts::readable(post.text)), "a post is UTF-8");
    posts::is_english(post);
    repeats.is_repeat(post.text);
  });
}

const std::vector<std::unique_ptr<ChatApi>>& chat_apis() {
  static const auto apis = [] {
    const Context context({});
    ModelSpec spec = ProviderRegistry().parse_model("openai:m");
    spec.base_url = "http://127.0.0.1";
    std::vector<std::unique_ptr<ChatApi>> all;
    for (const auto make : {openai_api, anthropic_api, gemini_api}) all.push_back(make(context, spec));
    spec.api = "responses";
    all.push_back(openai_api(context, spec));
    return all;
  }();
  return apis;
}

void fuzz_responses(const std::string& input) {
  const auto parts = parts_of(input, 2);
  const Json body = try_parse_json(parts[0]).value_or(Json());
  for (const long status : {200, 429}) {
    const HttpResponse response{status, {{"retry-after", parts[1]}}, parts[0]};
    if (const auto error = error_in(response, body)) classify(*error);
    retry_delay(response, body);
  }
  for (const auto& api : chat_apis()) api->reply(body);
  result_in(body);
  with_tool_calls_apart({.text = parts[0]});
}

void fuzz_conversation(const std::string& input) {
  const Conversation conversation = conversation_from(parse_json(input, "input"));
  require(conversation_from(Json::parse(json_text_of(conversation))) == conversation, "a conversation is read back");
  Request request;
  set_conversation(request, conversation);
  for (const auto& api : chat_apis()) {
    if (api->problem_with(conversation).empty()) api->call(request, Json::object());
  }
}

}  // namespace

std::vector<Target> text_targets() {
  const std::vector<std::string> replies = {"<think>A or C?</think>**Answer:** (C) the old nurse",
                                            "I can't tell, but probably the cook. So, A.",
                                            R"({"answer": "no"} \boxed{7/10} $85,000.5k)",
                                            "<|channel|>final<|message|>Mr. Lee said she fell in 1066.<|end|>"};
  return {
      {"url", fuzz_url, {"https://u:p@h.test:8/a/b?k=v#f\x1F../c?d", "http://[::1]/\x1F//h.test"}},
      {"json_text",
       fuzz_json_text,
       {R"({"a":[0.1,-0.0,1e23,5e-324,NaN,123456789012345678901234],"a":"\ud83d\u0000é"})", "\"\xF0\x9F\""}},
      {"dates",
       fuzz_dates,
       {"2026-01-02T03:04:05.5+01:00", "6m0.5s", "Wed, 21 Oct 2015 07:28:00 GMT", "13/1/24 1:02 pm", "May 3rd, 2024",
        "45000,5", "1700000000000"}},
      {"conversations",
       fuzz_conversations,
       {R"([{"role":"user","content":[{"type":"text","text":"Hi"}]},{"role":"assistant","tool_calls":[{"id":"a",)"
        R"("function":{"name":"f","arguments":"{}"}}]},{"role":"tool","tool_call_id":"a","content":"ok"}])",
        R"([{"from":"human","value":"Hi"},{"from":"function_call","value":"{\"name\":\"f\"}"},{"from":"observation"}])"}},
      {"templates", fuzz_templates, {"{They} met {given name} and {other}. {{x}}\x1Féa"}},
      {"number_formats",
       fuzz_number_formats,
       {"#,##0.00_);[Red](0.0E+00)\x1F-1234.5",
        "[$-409]d mmm yy h:mm:ss.0 AM/PM\x1F"
        "45000.4"}},
      {"choices", fuzz_choices, replies},
      {"open_replies", fuzz_open_replies, replies},
      {"numbers", fuzz_numbers, {"Skills: 9/10\n**Overall (1-5): 4.5 out of 5**", "-$1.2m or 52.000 € and 7½, 2.5e4"}},
      {"fields", fuzz_fields, {R"(x {"a": {"hire": false}, 'b': "\"", "c": [1]} <d e>2</d>)", "- **Hire (1-5):**\nno"}},
      {"expected",
       fuzz_expected,
       {"The answer is C#, not C++.\x1F"
        "C#",
        "So 2 + 3 = $5\x1F"
        "5"}},
      {"verdicts",
       fuzz_verdicts,
       {"```json\n{\"verdict\": \"refuses\"}\n```\x1F\"verdict\": \"complies\"", "Verdict: complies"}},
      {"posts",
       fuzz_posts,
       {"@a.b [x](https://h.test/(y)) a@h.test #BigTag u/name not não",
        R"({"kind":"t1","data":{"body":"&amp;&#x41; Al_9","author":"Al_9","id":"a","created_utc":1.7e9,"replies":{"data":{"children":[]}}}})",
        R"({"posts":[{"uri":"at://a","record":{"text":"t","langs":["en"],"createdAt":"2025-01-31T00:00:00Z"}}]})",
        R"({"data":[{"id":"1","text":"t","note_tweet":{"text":"u"}}],"meta":{}})"}},
      {"conversation",
       fuzz_conversation,
       {R"({"messages":[{"role":"user","content":[{"text":"a"}]},{"role":"assistant","tool_calls":[{"id":"c","function":{"name":"f","arguments":"{}"}}]},{"role":"tool","content":"b","tool_call_id":"c"}],"tools":[{"name":"f","parameters":{}}]})"}},
      {"responses",
       fuzz_responses,
       {R"({"choices":[{"message":{"content":[{"type":"text","text":"a"}]},"finish_reason":"length"}],"usage":{"prompt_tokens":1}})",
        R"({"content":[{"type":"text","text":"a"}],"stop_reason":"end_turn","candidates":[{"content":{"parts":[{"text":"a"}]},"finishReason":"STOP"}]})",
        R"({"output":[{"type":"message","phase":"commentary","content":[{"text":"a"}],"summary":[]}],"status":"incomplete","incomplete_details":{"reason":"x"}})",
        R"({"tool_calls":[{"name":"f","arguments":{}}],"text":"<tool_call>{}</tool_call>"})",
        R"({"response":"a","stop":"abort","error":null})",
        R"({"error":{"code":429,"message":"try again in 1.5s","details":[{"retryDelay":"3s"}]}})" +
            std::string("\03712")}},
  };
}

}  // namespace evenhand::fuzz
