#include "interchange/logs/batch.hpp"

#include <algorithm>
#include <variant>

#include "base/error.hpp"
#include "base/text.hpp"
#include "models/hosted/chat_api.hpp"
#include "models/hosted/errors.hpp"
#include "models/hosted/responses.hpp"
#include "table/table.hpp"

namespace evenhand::logs {
namespace {

LoggedReply request_in(const Json& body) {
  LoggedReply request;
  for (const char* name : {"instructions", "system"}) {
    if (std::string text = text_in(member(body, name)); !text.empty())
      request.earlier.push_back({"system", std::move(text)});
  }
  for (const char* name : {"messages", "input", "prompt"}) {
    const Json& given = member(body, name);
    if (given.is_string()) request.prompt = given.get<std::string>();
    if (given.is_string() || request.take_messages(given)) break;
  }
  return request;
}

std::vector<Reply> replies_of_result(const Json& line) {
  const Json& response = member(line, "response");
  const Json& body = member(response, "body");
  // A request that was never sent has its error on the line itself, and no status.
  const bool is_unsent = !member(line, "error").is_null();
  const HttpResponse http{.status = static_cast<long>(std::clamp(number_at(response, "status_code", 200), 0.0, 999.0))};
  if (const auto error = error_in(http, is_unsent ? line : body)) {
    const auto meaning = classify(*error);
    if (const auto* reply = std::get_if<Reply>(&meaning)) return {*reply};
    return {failure(shorten(error->message.empty() ? fmt::format("HTTP {}", http.status) : error->message, 400))};
  }
  if (auto reply = responses_reply(body)) return {std::move(*reply)};
  std::vector<Reply> replies;
  for (const Json& choice : member(body, "choices")) {
    const Json alone = {{"choices", Json::array({choice})},
                        {"model", member(body, "model")},
                        {"provider", member(body, "provider")},
                        {"usage", replies.empty() ? member(body, "usage") : Json()}};
    replies.push_back(openai_reply(alone).value_or(failure("the result is not a reply")));
  }
  if (replies.empty()) replies.push_back(failure("the result is not a reply"));
  return replies;
}

bool is_batch_request(const Json& row) { return member(row, "body").is_object(); }

}  // namespace

bool is_batch_line(const Json& row) {
  const Json& response = member(row, "response");
  return row.contains("custom_id") &&
         (is_batch_request(row) || response.is_object() || (response.is_null() && !member(row, "error").is_null()));
}

void Batch::add(const Json& line, const std::string& place) {
  if (!is_batch_line(line)) throw InputError("{}: this is not a line of a batch, as the first was", place);
  const std::string id = cell_text(member(line, "custom_id"));
  Exchange& exchange = exchanges_.try_emplace(id, LoggedReply{place, {{"id", id}}}).first->second;
  if (!is_batch_request(line)) {
    std::ranges::move(replies_of_result(line), std::back_inserter(exchange.replies));
    return;
  }
  LoggedReply asked = request_in(member(line, "body"));
  LoggedReply& request = exchange.request;
  if (!request.prompt.empty() && (request.prompt != asked.prompt || request.earlier != asked.earlier)) {
    throw InputError("{}: the custom_id \"{}\" also stands for another prompt, so its results cannot be told apart",
                     place, shorten(id, 60));
  }
  request.prompt = std::move(asked.prompt);
  request.earlier = std::move(asked.earlier);
}

std::vector<LoggedReply> Batch::replies(std::vector<std::string>& notes) const {
  const auto has_failed = [](const Reply& reply) { return reply.stop == Stop::failed; };
  std::vector<LoggedReply> logged;
  std::size_t unanswered = 0;
  std::size_t retried = 0;
  for (const auto& [id, exchange] : exchanges_) {
    std::vector<Reply> replies = exchange.replies;
    if (!std::ranges::all_of(replies, has_failed)) retried += std::erase_if(replies, has_failed);
    if (replies.empty()) {
      replies.push_back(failure("the batch holds no result for this request"));
      ++unanswered;
    }
    for (Reply& reply : replies) logged.emplace_back(exchange.request).reply = std::move(reply);
  }
  if (unanswered > 0 && unanswered == exchanges_.size()) {
    throw InputError("{}: this is a batch's input. Give its output file too.", logged.front().place);
  }
  if (retried > 0)
    notes.push_back(fmt::format("left out {} that another result made good", counted(retried, "failure")));
  return logged;
}

}  // namespace evenhand::logs
