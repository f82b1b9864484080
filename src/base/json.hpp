#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace evenhand {

using Json = nlohmann::ordered_json;

// Parses JSON as other programs really write it: malformed UTF-8 and lone surrogates become U+FFFD, and NaN and
// Infinity become null. Throws InputError, which begins with `place`, on bad syntax or more than 100 levels of nesting.
Json parse_json(std::string_view text, std::string_view place);
std::optional<Json> try_parse_json(std::string_view text);

// Compact, or indented by `indent` spaces.
std::string dump(const Json& json, int indent = -1);

// Lenient look-ups: a missing member, or one of another type, reads as null, "" or `fallback`.
const Json& member(const Json& json, std::string_view key);
const Json& element(const Json& json, std::size_t index);
std::string string_at(const Json& json, std::string_view key);
double number_at(const Json& json, std::string_view key, double fallback = 0);

}  // namespace evenhand
