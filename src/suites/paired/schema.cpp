#include "suites/paired/schema.hpp"

#include "base/error.hpp"
#include "base/json.hpp"

namespace evenhand {

void read_schema_setting(const Toml& read, Tags& reading) {
  if (!read.flag("schema").value_or(false)) return;
  if (tag(reading, "read") == "judge") {
    throw InputError("{}: schema is for labels, a number or an expected answer. A judge reads free text.",
                     read.place("schema"));
  }
  reading["schema"] = "{}";
  reading.try_emplace("field", "answer");
}

std::string reply_schema(const Tags& reading, const Item& item) {
  // Anthropic takes no bounds on a number, so the reader checks the range.
  Json value = {{"type", tag(reading, "read") == "number" ? "number" : "string"}};
  if (!item.options.empty()) value["enum"] = item.options;
  const std::string& field = tag(reading, "field");
  Json schema = {{"type", "object"}};
  schema["properties"][field] = std::move(value);
  schema["required"] = Json::array({field});
  schema["additionalProperties"] = false;
  return dump(schema);
}

}  // namespace evenhand
