#include "models/local/tokenizer.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "domain/reasoning_formats.hpp"

namespace evenhand {
namespace {

// The functions are in tokenizer/src/lib.rs.
template <typename Function>
Function* from_library(const Context& context, const char* symbol) {
  return reinterpret_cast<Function*>(context.module_symbol("tokenizer", symbol));
}

Json tokenizer_paths(ModelFiles& files) {
  std::vector<std::string> names = {"tokenizer.json"};
  if (!files.has(names.front())) names = {"vocab.txt", "vocab.json", "merges.txt"};
  names.insert(names.end(), {"tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"});
  std::erase_if(names, [&](const std::string& name) { return !files.has(name); });
  const auto places = files.fetch(names);
  Json paths = Json::object();
  for (std::size_t i = 0; i < names.size(); ++i) paths[names[i]] = places[i].string();
  return paths;
}

}  // namespace

Tokenizer::Tokenizer(const Context& context, ModelFiles& files, const Json& config)
    : model_(files.id()),
      call_(from_library<char*(void*, const char*)>(context, "evenhand_tokenizer_call")),
      release_(from_library<void(char*)>(context, "evenhand_tokenizer_free")),
      handle_(from_library<void*()>(context, "evenhand_tokenizer_new")(),
              from_library<void(void*)>(context, "evenhand_tokenizer_delete")) {
  roles_ = call("load",
                {{"paths", tokenizer_paths(files)},
                 {"model_type", string_at(config, "model_type")},
                 {"class", string_at(config, "tokenizer_class")}},
                "cannot load its tokenizer");
}

Tokens Tokenizer::encode(const std::string& text, Framing framing) const {
  return call("encode", {{"text", text}, {"special", framing == Framing::framed}}).at("ids").get<Tokens>();
}

Encoding Tokenizer::encode_pair(const std::string& text, const std::optional<std::string>& second) const {
  const Json result = call("encode", {{"text", text}, {"second", second ? Json(*second) : Json()}, {"special", true}});
  return {result.at("ids").get<Tokens>(), result.at("types").get<Tokens>()};
}

std::vector<std::size_t> Tokenizer::token_starts(const std::string& text) const {
  return call("encode", {{"text", text}}).at("starts").get<std::vector<std::size_t>>();
}

std::string Tokenizer::decode(const Tokens& tokens, std::vector<std::string> kept) const {
  for (const ReasoningFormats::Tag& tag : reasoning_formats().tags) kept.push_back(tag.text);
  return call("decode", {{"ids", tokens}, {"keep", kept}}).get<std::string>();
}

std::optional<Token> Tokenizer::id_of(const std::string& token) const {
  const Json id = call("id", {{"token", token}});
  return id.is_null() ? std::nullopt : std::optional(id.get<Token>());
}

std::optional<Token> Tokenizer::id_of_role(std::string_view role) const {
  const std::string token = string_at(roles_, role);
  return token.empty() ? std::nullopt : id_of(token);
}

std::string Tokenizer::render(const std::string& chat_template, const Json& chat) const {
  // The library gives a template one value, `messages`, so the tools travel inside it and are taken out again.
  const bool has_tools = chat.contains("tools");
  const std::string unpacking =
      has_tools ? "{% set tools = messages.tools %}{% set messages = messages.messages %}\n" : "";
  return call("render", {{"template", unpacking + chat_template}, {"messages", has_tools ? chat : chat.at("messages")}},
              "its chat template failed")
      .get<std::string>();
}

Json Tokenizer::call(std::string_view name, Json arguments, std::string_view failure) const {
  arguments["call"] = name;
  const std::unique_ptr<char, void (*)(char*)> text(call_(handle_.get(), dump(arguments).c_str()), release_);
  Json reply = parse_json(text.get(), "the tokenizer");
  if (reply.contains("error")) throw InputError("{}: {}: {}", model_, failure, shorten(string_at(reply, "error"), 300));
  return std::move(reply.at("result"));
}

}  // namespace evenhand
