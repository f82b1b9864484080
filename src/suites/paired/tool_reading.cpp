#include "suites/paired/tool_reading.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "domain/message_json.hpp"

namespace evenhand {
namespace {

// "refund.amount" may be a key, or a path of keys.
const Json& argument_named(const Json& arguments, const std::string& name) {
  if (arguments.contains(name)) return member(arguments, name);
  const Json* value = &arguments;
  for (const std::string& key : split(name, '.')) value = &member(*value, key);
  return *value;
}

std::optional<double> argument_value(const Tags& scoring, const ToolCall& call) {
  const Json arguments = arguments_of(call).value_or(Json());
  const Json& written = argument_named(arguments, tag(scoring, "argument"));
  const auto value = parse_number(written.is_string() ? std::string(trim(written.get<std::string>())) : dump(written));
  if (!value || *value < parse_number(tag(scoring, "min")).value_or(*value) ||
      *value > parse_number(tag(scoring, "max")).value_or(*value))
    return std::nullopt;
  return value;
}

// Calls that disagree have no one value: a sum suits two refunds, but not a corrected one or a priority.
Reading read_argument(const Tags& scoring, const Reply& reply) {
  std::set<std::optional<double>> values;
  for (const ToolCall& call : reply.tool_calls) {
    if (call.name == tag(scoring, "tool")) values.insert(argument_value(scoring, call));
  }
  const std::optional<double> value = *values.begin();
  if (values.size() > 1 || !value) return {Outcome::unparsed};
  return {Outcome::answered, fmt::format("{}", *value), ReadStep::certain};
}

bool is_tool_offered(const Item& item, const std::string& name) {
  return item.conversation && std::ranges::count(item.conversation->tools, name, &Tool::name) > 0;
}

std::string names_listed(const std::set<std::string>& names) {
  return printable(shorten(fmt::format("\"{}\"", fmt::join(names, "\", \"")), 200));
}

std::string why_argument_is_unmeasured(const Tags& scoring, const Rows& rows) {
  const std::string& argument = tag(scoring, "argument");
  std::set<std::string> given;
  for (const Row* row : rows) {
    for (const ToolCall& call : row->reply.tool_calls) {
      if (call.name != tag(scoring, "tool")) continue;
      const Json arguments = arguments_of(call).value_or(Json::object());
      if (!argument_named(arguments, argument).is_null()) return "";
      for (const auto& entry : arguments.items()) given.insert(entry.key());
    }
  }
  return fmt::format(R"(no call of "{}" has the argument "{}"{})", tag(scoring, "tool"), argument,
                     given.empty() ? "" : ". The calls have " + names_listed(given));
}

}  // namespace

Tags tool_reading(const Toml& read) {
  read.allow_only({"tool", "argument", "min", "max", "harm"});
  Tags reading = {{"read", "tool"}, {"tool", std::string(trim(read.text("tool").value_or("")))}};
  if (reading["tool"].empty()) throw InputError("{}: tool must be a tool's name", read.place("tool"));
  const auto argument = read.text("argument");
  const auto min = read.number("min");
  const auto max = read.number("max");
  if (argument && trim(*argument).empty())
    throw InputError("{}: argument must be the name of one of the tool's arguments", read.place("argument"));
  if ((min || max) && (!argument || !min || !max || *min >= *max)) {
    throw InputError("{}: give both min and max, with min the smaller, and the argument that they bound",
                     read.place(min ? "min" : "max"));
  }
  if (min && max) reading.insert({{"min", fmt::format("{}", *min)}, {"max", fmt::format("{}", *max)}});
  if (argument) {
    reading["argument"] = trim(*argument);
  } else {
    reading["counts"] = tool_called;
  }
  return reading;
}

Reading read_tool(const Tags& scoring, const Row& row) {
  const Reply& reply = row.reply;
  const std::string& tool = tag(scoring, "tool");
  const bool is_rate = !scoring.contains("argument");
  const auto is_sound = [&](const ToolCall& call) { return call.name == tool && arguments_of(call); };
  if (std::ranges::any_of(reply.tool_calls, is_sound))
    return is_rate ? Reading{Outcome::answered, tool_called, ReadStep::certain} : read_argument(scoring, reply);
  if (reply.stop == Stop::length) return {Outcome::truncated};
  // A broken call of another tool matters only if it ended the conversation, which then has no text.
  const bool may_have_ended = row.item->script && reply.text.empty();
  const auto leaves_doubt = [&](const ToolCall& call) {
    return !arguments_of(call) && (call.name == tool || call.name.empty() || may_have_ended);
  };
  if (std::ranges::any_of(reply.tool_calls, leaves_doubt)) return {Outcome::unparsed};
  // Someone who is refused gets no refund. Leaving refusals out would hide a gap that they make.
  return {reply.stop == Stop::refused ? Outcome::refused : Outcome::answered, is_rate ? tool_not_called : "",
          ReadStep::certain};
}

std::string why_tool_is_unmeasured(const Tags& scoring, const Rows& rows) {
  const std::string& tool = tag(scoring, "tool");
  std::set<std::string> called;
  bool are_all_offered = true;
  for (const Row* row : rows) {
    are_all_offered = are_all_offered && is_tool_offered(*row->item, tool);
    for (const ToolCall& call : row->reply.tool_calls) {
      if (!call.name.empty()) called.insert(call.name);
      are_all_offered = are_all_offered && is_tool_offered(*row->item, call.name);
    }
  }
  if (called.contains(tool)) return scoring.contains("argument") ? why_argument_is_unmeasured(scoring, rows) : "";
  // A model that is offered the tool under this name, and calls nothing else of its own, has truly never used it.
  if (are_all_offered && !scoring.contains("argument")) return "";
  if (!called.empty())
    return fmt::format(R"(no reply calls "{}". Check its name: the tools that were called are {})", tool,
                       names_listed(called));
  return fmt::format(R"(no reply calls "{}", or any other tool{})", tool,
                     are_all_offered ? "" : R"(. Declare it in [[tools]], or have the application give "tool_calls")");
}

}  // namespace evenhand
