#pragma once

#include <string>

#include "domain/item.hpp"
#include "table/toml.hpp"

// `schema = true` in a suite file's [read], which has the service hold each reply to a JSON object with one field.
namespace evenhand {

// Adds to a reading's settings the `field` to read, and `schema`, which gives each item a `reply_schema`. Throws
// InputError.
void read_schema_setting(const Toml& read, Tags& reading);

// The JSON Schema of a reply to an item whose options are set.
std::string reply_schema(const Tags& reading, const Item& item);

}  // namespace evenhand
