#include "store/reply_table.hpp"

#include <fmt/format.h>
#include <future>
#include <span>
#include <vector>

#include "base/json.hpp"
#include "domain/message_json.hpp"
#include "store/one_pass.hpp"

namespace evenhand {
namespace {

constexpr std::int64_t first_format_with_tool_calls = 3;
// About how many replies can be passed over in the time that it takes to look one up by its key.
constexpr std::int64_t steps_per_lookup = 8;
constexpr std::size_t texts_a_block = 4096;

const char* tool_calls_column(const Database& database) {
  return database.integer("PRAGMA user_version") < first_format_with_tool_calls ? "''" : "tool_calls";
}

std::vector<ToolCall> stored_tool_calls(std::string_view text) {
  if (text.empty()) return {};
  return tool_calls_from(parse_json(text, "the store is damaged: a reply's tool calls"));
}

struct StoredText {
  std::string key;
  std::string text;
  std::string tool_calls;
};

// Finding the keys and taking the texts costs as much as reading them, so another thread does it, a block behind.
void take_wanted_texts(Statement select, const KeyNumbers& keys, const TakeText& take) {
  std::vector<StoredText> being_read(texts_a_block);
  std::vector<StoredText> being_taken(texts_a_block);
  std::future<void> taking;
  for (std::size_t count = texts_a_block; count == texts_a_block;) {
    for (count = 0; count < texts_a_block && select.step(); ++count) {
      being_read[count].key = select.view(0);
      being_read[count].text = select.view(1);
      being_read[count].tool_calls = select.view(2);
    }
    if (taking.valid()) taking.get();
    being_read.swap(being_taken);
    taking = std::async(std::launch::async, [&, count] {
      for (const auto& [key, text, tool_calls] : std::span(being_taken).first(count)) {
        if (const auto found = keys.find(key); found != keys.end()) take(found->second, text, tool_calls);
      }
    });
  }
  taking.get();
}

}  // namespace

std::string reply_columns(const Database& database) {
  return fmt::format("text, reasoning, stop, prompt_tokens, completion_tokens, model, adapted, {}",
                     tool_calls_column(database));
}

Statement select_reply(const Database& database) {
  return {database, fmt::format("SELECT {} FROM replies WHERE key = ?", reply_columns(database))};
}

std::optional<Reply> find_reply(Statement& select, const std::string& key) {
  if (!select.with(key).step()) return std::nullopt;
  return Reply{.text = select.text(0),
               .reasoning = select.text(1),
               .stop = stop_named(select.view(2)),
               .prompt_tokens = select.integer(3),
               .completion_tokens = select.integer(4),
               .model = select.text(5),
               .adapted = select.text(6),
               .tool_calls = stored_tool_calls(select.view(7))};
}

void each_reply_text(const Database& database, const KeyNumbers& keys, const TakeText& take) {
  const Statement snapshot = database.begin_read_snapshot();
  const std::string all = fmt::format("SELECT key, text, {} FROM replies", tool_calls_column(database));
  if (database.integer("SELECT max(rowid) FROM replies") <= steps_per_lookup * std::ssize(keys)) {
    in_one_pass(database, [&] { take_wanted_texts(Statement(database, all), keys, take); });
    return;
  }
  Statement select(database, all + " WHERE key = ?");
  for (const auto& [key, number] : keys) {
    if (select.with(key).step()) take(number, select.view(1), select.view(2));
  }
}

}  // namespace evenhand
