#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/json.hpp"
#include "table/fields.hpp"

namespace evenhand::posts {

// What is kept of a post. Nothing in it names its author.
struct Post {
  // A hash of the service's id, which may itself hold the author's.
  std::string id;
  // The platform: bluesky, reddit or x; or file, where that is unknown.
  std::string source;
  std::string text;
  // As the platform tagged it, if it did.
  std::string language;
  // Seconds since 1970; 0 if unknown.
  std::int64_t created = 0;
  // For a post from a file, its place there.
  std::string origin;
};

// For `Found::created`: the file gave a date, in a spelling that is ambiguous or unknown.
inline constexpr std::int64_t unread_date = -1;

// A post as a service or a file gave it, before masking.
struct RawPost {
  std::string source;
  std::string id;
  std::string text;
  std::string author;
  std::string community;
  std::string language;
  std::int64_t created = 0;
  bool is_deleted = false;
};

// With mentions as "@user", links as "[link]" and addresses as "[email]".
std::string masked(std::string_view text, std::string_view author = {});

// Undoes the entities of HTML and XML text.
std::string unescaped(std::string_view text);

Post post_of(const RawPost& found);

struct ShapeOptions {
  // Columns of a plain table.
  FieldMap map;
  // Whether Reddit sent <, > and & as themselves.
  bool is_raw = false;
};

// The fields of a plain table.
const std::vector<std::string>& post_fields();

// Calls `take` for each record in any service's reply, a line of a dump or a table's row. It gets nothing for a record
// that is not a post.
void find_posts(const Json& json, const ShapeOptions& options, const std::function<void(std::optional<RawPost>)>& take);

}  // namespace evenhand::posts
