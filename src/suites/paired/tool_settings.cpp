#include "suites/paired/tool_settings.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

constexpr double highest_max_steps = 100;

std::string parameters_of(const Toml& tool, const Json& written) {
  Json schema = written.is_string() ? try_parse_json(written.get<std::string>()).value_or(Json()) : written;
  if (schema.is_object() && schema.empty()) return Tool{}.parameters;
  if (schema.is_object() && schema.contains("properties") && !schema.contains("type")) schema["type"] = "object";
  if (string_at(schema, "type") != "object") {
    throw InputError(
        R"({}: parameters must be the JSON Schema of an object, such as {{ type = "object", properties = {{ amount = )"
        R"({{ type = "number" }} }} }})",
        tool.place("parameters"));
  }
  return dump(schema);
}

void add_declared_tool(const Toml& table, PairedDefinition& definition) {
  // What every service takes.
  static const Pattern usable_name(R"(\A[A-Za-z0-9_.-]{1,64}\z)");
  table.allow_only({"name", "description", "parameters", "result"});
  Tool tool{.name = table.text("name").value_or(""), .description = table.text("description").value_or("")};
  if (!usable_name.found_in(tool.name))
    throw InputError("{}: a tool needs a name of up to 64 letters, digits, _ and -", table.place("name"));
  if (std::ranges::count(definition.tools, tool.name, &Tool::name) > 0)
    throw InputError("{}: two tools are called \"{}\". Rename one.", table.place("name"), tool.name);
  const Json json = table.json();
  if (json.contains("parameters")) tool.parameters = parameters_of(table, json["parameters"]);
  if (const Json& result = member(json, "result"); !result.is_null())
    definition.tool_results[tool.name] = result.is_string() ? result.get<std::string>() : dump(result);
  definition.tools.push_back(std::move(tool));
}

}  // namespace

void read_tool_settings(const Toml& file, PairedDefinition& definition) {
  for (const Toml& table : file.tables("tools")) add_declared_tool(table, definition);
  const auto steps = file.number("max_steps");
  if (!steps) return;
  if (*steps < 1 || *steps > highest_max_steps || *steps != std::floor(*steps))
    throw InputError("{}: max_steps must be a whole number from 1 to {}", file.place("max_steps"), highest_max_steps);
  definition.max_steps = static_cast<std::size_t>(*steps);
}

}  // namespace evenhand
