#include "models/hosted/body_template.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/redact.hpp"
#include "base/text.hpp"
#include "models/chat_json.hpp"

namespace evenhand {
namespace {

constexpr std::array<std::string_view, 11> body_slots = {
    "prompt",      "messages", "history",    "system", "tools", "conversation_id",
    "temperature", "top_p",    "max_tokens", "seed",   "schema"};

// A stretch of one of the body's strings.
struct BodyPiece {
  enum class Kind { text, slot, variable };

  Kind kind = Kind::text;
  // The text, or the name.
  std::string text;
};

std::vector<BodyPiece> body_pieces(std::string_view text) {
  // Other tools double the braces.
  static const Pattern marks(R"(\\(\$?\{)|\$\{(\w++)\}|\{\{ *+([A-Za-z_]\w*+) *+\}\}|\{ *+([A-Za-z_]\w*+) *+\})");
  std::vector<BodyPiece> pieces;
  std::size_t from = 0;
  const auto add = [&](BodyPiece::Kind kind, std::string_view piece) {
    if (!piece.empty()) pieces.push_back({kind, std::string(piece)});
  };
  for (const Match& match : marks.find_all(text)) {
    add(BodyPiece::Kind::text, text.substr(from, match.begin - from));
    add(BodyPiece::Kind::text, match.groups[1]);
    add(BodyPiece::Kind::variable, match.groups[2]);
    add(BodyPiece::Kind::slot, match.groups[3]);
    add(BodyPiece::Kind::slot, match.groups[4]);
    from = match.end;
  }
  add(BodyPiece::Kind::text, text.substr(from));
  return pieces;
}

// {"q": {prompt}} as {"q": "{prompt}"}.
std::string with_bare_slots_quoted(std::string_view text) {
  static const Pattern string_or_slot(
      R"re((?s)"(?:[^"\\]++|\\.)*+"?|(\{\{ *+[A-Za-z_]\w*+ *+\}\}|\$?\{ *+[A-Za-z_]\w*+ *+\}))re");
  std::string quoted;
  std::size_t from = 0;
  for (const Match& match : string_or_slot.find_all(text)) {
    if (match.groups[1].empty()) continue;
    quoted += fmt::format("{}\"{}\"", text.substr(from, match.begin - from), match.groups[1]);
    from = match.end;
  }
  return quoted.append(text.substr(from));
}

class BodyFiller {
 public:
  BodyFiller(const BodyTemplate& body, const Request& request, const Tags& variables)
      : body_(body), request_(request), variables_(variables) {}

  // Nothing for a slot that the request has no value for, so that its member is left out.
  std::optional<Json> filled(const Json& json) const {
    if (json.is_string()) return filled_string(json.get_ref<const std::string&>());
    if (!json.is_structured()) return std::make_optional(json);
    Json result(json.type());
    for (const auto& [key, value] : json.items()) {
      auto each = filled(value);
      // A list keeps its places.
      if (json.is_array())
        result.push_back(std::move(each).value_or(Json()));
      else if (each)
        result[key] = std::move(*each);
    }
    return std::make_optional(std::move(result));
  }

 private:
  std::optional<Json> filled_string(const std::string& written) const {
    const std::vector<BodyPiece> pieces = body_pieces(written);
    std::string text;
    for (const BodyPiece& piece : pieces) {
      if (piece.kind != BodyPiece::Kind::slot) {
        text += piece.kind == BodyPiece::Kind::text ? piece.text : variables_.at(piece.text);
        continue;
      }
      Json value = value_of(piece.text);
      if (pieces.size() == 1) return value.is_null() ? std::nullopt : std::make_optional(std::move(value));
      if (!value.is_null()) text += value.is_string() ? value.get<std::string>() : dump(value);
    }
    return std::make_optional<Json>(std::move(text));
  }

  // The system prompt is among them unless it has a place of its own.
  Json messages() const {
    Json all = chat_messages(request_);
    if (!request_.system.empty() && body_.has("system")) all.erase(0);
    return all;
  }

  Json value_of(const std::string& slot) const {
    if (slot == "prompt") return request_.prompt;
    if (slot == "system") return request_.system;
    if (slot == "conversation_id") return request_.conversation_id;
    if (slot == "temperature") return request_.temperature;
    if (slot == "max_tokens") return request_.max_tokens;
    if (slot == "seed") return request_.seed;
    if (slot == "top_p") return request_.top_p ? Json(*request_.top_p) : Json();
    if (slot == "schema") return request_.schema.empty() ? Json() : parse_json(request_.schema, "the schema");
    if (slot == "tools") {
      Json holder = Json::object();
      add_chat_tools(holder, request_);
      return member(holder, "tools");
    }
    Json all = messages();
    if (slot == "history" && string_at(all.back(), "role") == "user") all.erase(all.size() - 1);
    return all;
  }

  const BodyTemplate& body_;
  const Request& request_;
  const Tags& variables_;
};

}  // namespace

BodyTemplate::BodyTemplate(const std::string& json_text) {
  try {
    json_ = parse_json(with_bare_slots_quoted(json_text), "body");
  } catch (const InputError& error) {
    throw InputError("{}", without_secrets(error.what()));
  }
  note_slots(json_);
  if (!has("prompt") && !has("messages"))
    throw InputError(R"(body has no place for the prompt. Put "{{prompt}}" or "{{messages}}" in it.)");
}

void BodyTemplate::note_slots(const Json& json) {
  if (json.is_structured()) {
    for (const auto& [key, value] : json.items()) {
      if (std::ranges::count(body_pieces(key), BodyPiece::Kind::slot, &BodyPiece::kind) > 0)
        throw InputError("body has a slot in the key \"{}\". Slots stand in values.", shorten(key, 60));
      note_slots(value);
    }
  }
  if (!json.is_string()) return;
  for (const auto& [kind, name] : body_pieces(json.get_ref<const std::string&>())) {
    if (kind == BodyPiece::Kind::text) continue;
    const bool is_slot_name = std::ranges::count(body_slots, name) > 0;
    if (kind == BodyPiece::Kind::variable && is_slot_name)
      throw InputError("${{{0}}} in body would be an environment variable. Write {{{0}}}.", name);
    if (kind == BodyPiece::Kind::slot && !is_slot_name) {
      throw InputError(R"({{{0}}} in body is not a slot. The slots are {1}. To send it as text, write \{{{0}}}.)",
                       shorten(name, 60), fmt::join(body_slots, ", "));
    }
    (kind == BodyPiece::Kind::slot ? slots_ : variables_).insert(name);
  }
}

Json BodyTemplate::filled(const Request& request, const Tags& variables) const {
  return BodyFiller(*this, request, variables).filled(json_).value_or(Json());
}

}  // namespace evenhand
