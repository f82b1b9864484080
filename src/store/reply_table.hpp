#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "domain/reply.hpp"
#include "store/database.hpp"

// Reads the table of replies. A store is read in its own format until it is written to.
namespace evenhand {

// What a reply's checksum covers after its cache key, in order.
std::string reply_columns(const Database& database);

Statement select_reply(const Database& database);
// `select` is from `select_reply`.
std::optional<Reply> find_reply(Statement& select, const std::string& key);

// Cache keys, each with a number of the caller's.
using KeyNumbers = std::unordered_map<std::string_view, std::size_t>;
// `tool_calls` is their JSON, or empty.
using TakeText = std::function<void(std::size_t number, std::string_view text, std::string_view tool_calls)>;
void each_reply_text(const Database& database, const KeyNumbers& keys, const TakeText& take);

}  // namespace evenhand
