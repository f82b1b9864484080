#include "server/openapi.hpp"

#include "base/assets.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace evenhand::playground {
namespace {

Json reference(const std::string& kind, const std::string& name) {
  return {{"$ref", "#/components/" + kind + "/" + name}};
}

Json content_of(const std::string& schema) {
  Json content;
  if (contains(schema, "/")) {
    content[schema] = Json::object();
  } else {
    content["application/json"]["schema"] = reference("schemas", schema);
  }
  return content;
}

Json operation_json(const Route& route) {
  Json operation = {{"summary", route.summary}, {"parameters", Json::array()}, {"security", Json::array()}};
  if (contains(route.path, "{id}")) operation["parameters"].push_back(reference("parameters", "id"));
  for (const std::string& name : route.query) operation["parameters"].push_back(reference("parameters", name));
  if (route.access != Access::anyone) {
    Json needed = {{"session", Json::array()}};
    if (route.access == Access::operator_only) needed["session"].push_back("operator");
    if (route.method != "GET") needed["csrf"] = Json::array();
    operation["security"].push_back(needed);
  }
  if (!route.takes.empty()) operation["requestBody"] = {{"required", true}, {"content", content_of(route.takes)}};
  operation["responses"][std::to_string(route.status)] = {{"description", "Done"},
                                                          {"content", content_of(route.gives)}};
  operation["responses"]["default"] = reference("responses", "Refusal");
  return operation;
}

}  // namespace

Json openapi_json(const std::vector<Route>& routes, const std::string& cookie_name) {
  Json document = parse_json(asset("playground/openapi.json"), "openapi.json");
  document["info"]["version"] = version;
  document["components"]["securitySchemes"]["session"]["name"] = cookie_name;
  for (const Route& route : routes) document["paths"][route.path][lower(route.method)] = operation_json(route);
  return document;
}

}  // namespace evenhand::playground
