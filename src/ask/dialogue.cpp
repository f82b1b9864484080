#include "ask/dialogue.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <memory>

#include "base/hash.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "domain/adaptations.hpp"
#include "domain/message_json.hpp"
#include "models/stop_reasons.hpp"

namespace evenhand {
namespace {

constexpr const char* default_tool_result = R"({"ok":true})";
constexpr const char* unknown_tool_result = R"({"error":"There is no such tool."})";

Message assistant_message(const Reply& reply) {
  return {.role = Message::Role::assistant, .content = reply.text, .tool_calls = reply.tool_calls};
}

// Some servers give every call of a reply one id.
void clear_repeated_ids(std::vector<ToolCall>& calls) {
  for (auto call = calls.begin(); call != calls.end(); ++call) {
    if (std::ranges::find(calls.begin(), call, call->id, &ToolCall::id) != call) call->id.clear();
  }
}

}  // namespace

Dialogue::Dialogue(const Query& query, Responder responder)
    : query_(&query), responder_(responder), next_{query.request, query.first_cache_key()} {
  // Only the last turn's reply is read, so the others are left to be in words.
  if (later_turns().empty() || next_.request.schema.empty()) return;
  next_.request.schema.clear();
  next_.cache_key = fingerprint({next_.cache_key, "without schema"});
}

std::span<const std::string> Dialogue::later_turns() const {
  return script() == nullptr ? std::span<const std::string>() : std::span(script()->turns).subspan(turns_sent_);
}

std::size_t Dialogue::steps_left() const { return script() == nullptr ? 0 : script()->max_steps - steps_; }

std::vector<ToolCall> Dialogue::calls_to_answer(const Reply& reply) const {
  if (script() == nullptr) return {};
  std::vector<ToolCall> calls = reply.tool_calls;
  if (responder_ == Responder::application)
    std::erase_if(calls, [&](const ToolCall& call) { return !script()->tool_results.contains(call.name); });
  return calls;
}

std::string Dialogue::result_of(const ToolCall& call) const {
  if (script()->tool_results.contains(call.name)) return tag(script()->tool_results, call.name);
  const auto& opening = query_->request.conversation;
  const bool is_offered = opening && std::ranges::count(opening->tools, call.name, &Tool::name) > 0;
  return is_offered ? default_tool_result : unknown_tool_result;
}

bool Dialogue::is_last(const Reply& reply) const { return later_turns().empty() && calls_to_answer(reply).empty(); }

bool Dialogue::is_stopped_by_cut(const Reply& reply) const {
  // Where tools are offered, a call may be what was cut off.
  const bool has_tools = query_->request.conversation && !query_->request.conversation->tools.empty();
  return reply.stop == Stop::length && (has_tools || trim(reply.text).empty());
}

Reply Dialogue::with_earlier(Reply reply) const {
  if (trim(reply.text).empty() && reply.stop == Stop::finished && !earlier_.text.empty()) reply.text = earlier_.text;
  reply.tool_calls.insert(reply.tool_calls.begin(), earlier_.tool_calls.begin(), earlier_.tool_calls.end());
  reply.prompt_tokens += earlier_.prompt_tokens;
  reply.completion_tokens += earlier_.completion_tokens;
  for (const std::string& note : adaptations_of(earlier_)) {
    if (!contains(reply.adapted, note)) add_note(reply, note);
  }
  return reply;
}

Conversation Dialogue::so_far() const {
  const Request& request = next_.request;
  if (request.conversation) return *request.conversation;
  return {.messages = {{.content = request.prompt}}};
}

void Dialogue::take(Reply reply, const std::string& cache_key) {
  if (script() == nullptr || reply.stop == Stop::failed) {
    result_ = {std::move(reply), script() == nullptr ? cache_key : query_->cache_key};
    return;
  }
  if (cache_keys_.empty()) shown_ = so_far().messages;
  cache_keys_.push_back(cache_key);
  std::vector<ToolCall> calls = calls_to_answer(reply);
  const auto is_broken = [](const ToolCall& call) { return !arguments_of(call); };
  if (is_last(reply) || (reply.stop != Stop::finished && reply.stop != Stop::length)) {
    end(std::move(reply));
  } else if (is_stopped_by_cut(reply)) {
    break_off(std::move(reply), Stop::length, "conversations were ended at an earlier reply that was cut off");
  } else if (std::ranges::any_of(calls, is_broken)) {
    break_off(std::move(reply), Stop::finished,
              "conversations were ended at a tool call whose arguments are no JSON object");
  } else if (!calls.empty() && steps_left() == 0) {
    break_off(std::move(reply), Stop::length,
              fmt::format("conversations were ended when tools were still called after max_steps = {} in one turn",
                          script()->max_steps));
    result_.value().is_out_of_steps = true;
  } else {
    go_on(std::move(reply), std::move(calls));
  }
}

void Dialogue::go_on(Reply reply, std::vector<ToolCall> calls) {
  Conversation conversation = so_far();
  shown_.push_back(assistant_message(reply));
  clear_repeated_ids(calls);
  // Services refuse an empty message, and chat templates refuse two of the user's in a row.
  if (!calls.empty() || !trim(reply.text).empty() || responder_ != Responder::hosted_model)
    calls = add_assistant_turn(conversation, reply.text, std::move(calls)).tool_calls;
  const auto say = [&](const Message& message) { shown_.push_back(conversation.messages.emplace_back(message)); };
  for (const ToolCall& call : calls)
    say({.role = Message::Role::tool, .content = result_of(call), .tool_call_id = call.id});
  earlier_ = with_earlier(std::move(reply));
  steps_ = calls.empty() ? 0 : steps_ + 1;
  if (calls.empty()) {
    say({.content = script()->turns[turns_sent_++]});
    earlier_.text.clear();
  }

  // The first key covers the model, its settings and which sample this is.
  const std::string text = json_text_of(conversation);
  Request& request = next_.request;
  request.schema = later_turns().empty() ? query_->request.schema : "";
  request.seed = Random(query_->request.seed, text).next() % (1ULL << 31U);
  set_conversation(request, std::move(conversation));
  next_.cache_key = fingerprint({query_->opening_cache_key, text, request.schema});
}

void Dialogue::end(Reply reply) {
  // The limit on steps is in the query's key, and may decide the reply.
  const std::string joined = fingerprint({query_->cache_key, fmt::format("{}", fmt::join(cache_keys_, ""))});
  const bool is_as_stored = cache_keys_.size() == 1 && shown_.back().role != Message::Role::assistant;
  result_ = {with_earlier(std::move(reply)), is_as_stored ? cache_keys_.front() : joined,
             is_as_stored && later_turns().empty() ? "" : transcript_of(shown_)};
  shown_ = {};
  next_ = {};
}

void Dialogue::break_off(Reply reply, Stop stop, const std::string& note) {
  shown_.push_back(assistant_message(reply));
  reply.text.clear();
  earlier_.text.clear();
  reply.stop = stop;
  add_note(reply, note);
  end(std::move(reply));
}

}  // namespace evenhand
