#include "explorer/text_index.hpp"

#include <cstring>
#include <utility>

#include "base/search_form.hpp"
#include "domain/message_json.hpp"

namespace evenhand::explorer {
namespace {

std::string searched_reply(std::string_view text, std::string_view stored_calls) {
  std::string searched = search_form(text);
  if (stored_calls.empty()) return searched;
  for (const ToolCall& call : tool_calls_from(parse_json(stored_calls, "a reply's tool calls")))
    searched += "\n" + search_form(call.name + " " + call.arguments);
  return searched;
}

}  // namespace

TextIndex::TextIndex(const std::vector<Row>& rows, const Store* store) {
  KeyNumbers stored;
  if (store != nullptr) stored.reserve(rows.size());
  texts_.reserve(rows.size());
  prompts_.reserve(rows.size());
  replies_.reserve(rows.size());
  const std::string* last_prompt = nullptr;
  for (const Row& row : rows) {
    // An item's repeats follow one another.
    const bool is_repeat = std::exchange(last_prompt, &row.prompt()) == &row.prompt();
    prompts_.push_back(is_repeat ? prompts_.back() : add(search_form(row.prompt())));
    if (store == nullptr || row.outcome == Outcome::failed || row.outcome == Outcome::too_long) {
      const auto& calls = row.reply.tool_calls;
      replies_.push_back(add(searched_reply(row.reply.text, calls.empty() ? "" : json_text_of(calls))));
      continue;
    }
    const auto [entry, is_new] = stored.try_emplace(row.cache_key);
    if (is_new) entry->second = add("");
    replies_.push_back(entry->second);
  }
  if (store == nullptr) return;
  store->read_reply_texts(stored, [&](std::size_t place, std::string_view text, std::string_view calls) {
    texts_[place] = searched_reply(text, calls);
  });
}

std::size_t TextIndex::add(std::string text) {
  texts_.push_back(std::move(text));
  return texts_.size() - 1;
}

TextIndex::Search::Search(const TextIndex& index, std::string_view wanted)
    : index_(&index), wanted_(search_form(wanted)), answers_(index.texts_.size()) {}

bool TextIndex::Search::is_in(std::size_t text) {
  Answer& answer = answers_[text];
  if (answer == Answer::unknown) {
    const std::string& searched = index_->texts_[text];
    // std::string::find stops at each copy of the first letter, and takes several times as long.
    const bool is_found = memmem(searched.data(), searched.size(), wanted_.data(), wanted_.size()) != nullptr;
    answer = is_found ? Answer::yes : Answer::no;
  }
  return answer == Answer::yes;
}

}  // namespace evenhand::explorer
