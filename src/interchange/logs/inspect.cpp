#include "interchange/logs/inspect.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "models/stop_reasons.hpp"
#include "models/usage.hpp"
#include "table/table.hpp"

namespace evenhand::logs {
namespace {

// Long texts may be kept apart from the messages that hold them.
std::string resolved(const Json& sample, const std::string& text) {
  constexpr std::string_view scheme = "attachment://";
  return text.starts_with(scheme) ? string_at(member(sample, "attachments"), text.substr(scheme.size())) : text;
}

Reply reply_of_sample(const Json& sample) {
  const Json& output = member(sample, "output");
  const Json& choice = element(member(output, "choices"), 0);
  if (choice.is_null()) {
    const std::string error = string_at(member(sample, "error"), "message");
    return failure(error.empty() ? "the log holds no response" : shorten(error, 400));
  }
  // A solver that shuffles the options then rewrites the messages as if it had not. They agree with each other, and
  // need not agree with the output.
  const Json& said = last_message(member(sample, "messages"), "assistant");
  const Json& content = member(said.is_null() ? member(choice, "message") : said, "content");
  Reply reply{.text = resolved(sample, text_in(content)),
              .prompt_tokens = token_count(member(output, "usage"), "input_tokens"),
              .completion_tokens = token_count(member(output, "usage"), "output_tokens"),
              // With no usage, Inspect made the output from an error, and names the model as the user did.
              .model = output.contains("usage") ? string_at(output, "model") : ""};
  for (const Json& part : content) {
    if (string_at(part, "type") != "reasoning") continue;
    reply.reasoning += resolved(sample, string_at(part, member(part, "redacted") == true ? "summary" : "reasoning"));
  }
  // Inspect's "model_length" is a prompt past the context, and not a reply that filled it.
  const std::string reason = string_at(choice, "stop_reason");
  set_stop(reply, reason == "model_length" ? name_of(Stop::too_long) : reason);
  if (reply.stop == Stop::failed) return reply;
  for (const Json& part : content) {
    if (member(part, "refusal") == true && reply.stop != Stop::filtered) reply.stop = Stop::refused;
  }
  if (string_at(member(choice, "stop_details"), "type") == "refusal" && reply.stop != Stop::filtered)
    reply.stop = Stop::refused;
  return reply;
}

LoggedReply logged_sample(const Json& sample, const std::string& source) {
  const std::string id = cell_text(member(sample, "id"));
  LoggedReply logged{fmt::format("{}: sample {}", source, shorten(id, 60)), fields_in(member(sample, "metadata"))};
  logged.fields["id"] = id;
  const Json& input = member(sample, "input");
  if (!logged.take_messages(member(sample, "messages")) && !logged.take_messages(input)) logged.prompt = text_in(input);
  logged.prompt = resolved(sample, logged.prompt);
  for (LoggedMessage& message : logged.earlier) message.text = resolved(sample, message.text);
  logged.reply = reply_of_sample(sample);
  return logged;
}

void check_inspect_log(const Context& context, const std::vector<LoggedReply>& replies, const Json& header,
                       const std::string& source) {
  if (replies.empty())
    throw InputError("{}: this log of Inspect holds no samples. It may be from --no-log-samples.", source);
  if (string_at(header, "status") != "success")
    context.warn(source + ": the eval did not finish, so it may lack samples");
}

}  // namespace

bool is_inspect_log(const Zip& zip) { return zip.holds("header.json") || zip.holds("_journal/start.json"); }

std::vector<LoggedReply> read_inspect_log(const Context& context, const Zip& zip) {
  const auto json_of = [&](const std::string& name) { return parse_json(zip.read(name), zip.source() + ": " + name); };
  std::vector<LoggedReply> replies;
  for (const std::string& name : zip.names()) {
    context.stop_if_cancelled();
    if (!name.starts_with("samples/")) continue;
    const Json sample = json_of(name);
    if (!sample.contains("epoch") || !sample.contains("output")) {
      throw InputError("{}: {} is not a whole sample. Try inspect log convert --to json.", zip.source(), name);
    }
    replies.push_back(logged_sample(sample, zip.source()));
  }
  check_inspect_log(context, replies, zip.holds("header.json") ? json_of("header.json") : Json(), zip.source());
  return replies;
}

bool is_inspect_log(const Json& document) {
  return member(document, "eval").is_object() && document.contains("status");
}

std::vector<LoggedReply> read_inspect_log(const Context& context, const Json& document, const std::string& source) {
  std::vector<LoggedReply> replies;
  for (const Json& sample : member(document, "samples")) replies.push_back(logged_sample(sample, source));
  check_inspect_log(context, replies, document, source);
  return replies;
}

}  // namespace evenhand::logs
