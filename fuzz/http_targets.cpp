// The body and the pointers of a model that is an HTTP endpoint.

#include "base/text.hpp"
#include "models/hosted/body_template.hpp"
#include "models/hosted/json_pointer.hpp"
#include "target.hpp"

namespace evenhand::fuzz {
namespace {

void fuzz_http_body(const std::string& input) {
  const auto parts = parts_of(valid_utf8(input), 2);
  const BodyTemplate body(parts[0]);
  Tags variables;
  for (const std::string& name : body.variables()) variables[name] = parts[1];
  const Json plain = body.filled({.system = "s", .prompt = "p"}, variables);
  const Json hostile = body.filled({.system = "s" + parts[1], .prompt = "p" + parts[1]}, variables);
  require(shape_of(plain) == shape_of(hostile), "a text cannot change the body's shape");
}

void fuzz_json_pointer(const std::string& input) {
  const auto parts = parts_of(valid_utf8(input), 2);
  const Json json = parse_json(parts[0], "the response");
  if (is_json_pointer(parts[1])) value_at(json, parts[1]);
  for (const std::string& pointer :
       pointers_to(json, 20, [](const auto&, const Json& each) { return each.is_string(); })) {
    const Json* found = value_at(json, pointer);
    require(found != nullptr && found->is_string(), "a suggested pointer finds its text");
  }
}

}  // namespace

std::vector<Target> http_targets() {
  const auto joined = [](const std::string& first, const std::string& second) { return first + part_mark + second; };
  return {
      {"http_body",
       fuzz_http_body,
       {joined(R"({"q": {prompt}, "m": ["{{messages}}", "a \\{b} {system} ${KEY}"], "p": "{top_p}"})", "\"}{seed}")}},
      {"json_pointer", fuzz_json_pointer, {joined(R"({"a/b": [{"~": "x"}, 1], "": "y"})", "/a~1b/-")}}};
}

}  // namespace evenhand::fuzz
