#include "domain/reply.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "domain/reasoning_formats.hpp"

namespace evenhand {
namespace {

using ReasoningTag = ReasoningFormats::Tag;

constexpr std::array<std::string_view, 6> stop_names = {"finished", "length",   "refused",
                                                        "filtered", "too_long", "failed"};

// A text, parted into answer and reasoning.
struct PartedText {
  std::string answer;
  std::string reasoning;
  // Whether it ends before its answer begins.
  bool is_unfinished = false;

  void add_reasoning(std::string_view thought) {
    thought = trim(thought);
    if (!thought.empty()) reasoning.append(reasoning.empty() ? "" : "\n").append(thought);
  }
};

std::optional<PartedText> part_channels(std::string_view text) {
  const ReasoningFormats::Channels& channels = reasoning_formats().channels;
  const auto headers = channels.header.find_all(text);
  if (headers.empty()) return std::nullopt;
  const auto message_in = [&](std::size_t begin, std::size_t end) {
    const std::string_view message = text.substr(begin, end - begin);
    const auto ending = channels.ending.find(message);
    return ending ? message.substr(0, ending->begin) : message;
  };
  PartedText parted{.is_unfinished = true};
  // A chat template may have supplied the first header.
  parted.add_reasoning(message_in(0, headers.front().begin));
  for (std::size_t i = 0; i < headers.size(); ++i) {
    const auto message = message_in(headers[i].end, i + 1 < headers.size() ? headers[i + 1].begin : text.size());
    if (headers[i].groups[1] == channels.answer) {
      parted.is_unfinished = false;
      parted.answer += message;
    } else {
      parted.add_reasoning(message);
    }
  }
  return parted;
}

struct FoundTag {
  std::size_t at = 0;
  const ReasoningTag* tag = nullptr;
};

std::vector<FoundTag> reasoning_tags_in(std::string_view text) {
  static const auto by_first_byte = [] {
    std::array<std::vector<const ReasoningTag*>, 256> tags;
    for (const ReasoningTag& tag : reasoning_formats().tags)
      tags.at(static_cast<unsigned char>(tag.text.front())).push_back(&tag);
    return tags;
  }();
  const auto small = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  std::vector<FoundTag> found;
  for (std::size_t at = 0; at < text.size(); ++at) {
    for (const ReasoningTag* tag : by_first_byte[static_cast<unsigned char>(text[at])]) {
      if (!std::ranges::equal(text.substr(at, tag->text.size()), tag->text, {}, small, small)) continue;
      found.push_back({at, tag});
      at += tag->text.size() - 1;
      break;
    }
  }
  return found;
}

std::optional<PartedText> part_tags(std::string_view text, bool is_cut) {
  using Role = ReasoningTag::Role;
  const std::vector<FoundTag> found = reasoning_tags_in(text);
  if (found.empty()) return std::nullopt;
  std::map<std::size_t, std::size_t> last_close;
  for (const auto& [at, tag] : found) {
    if (tag->role == Role::close) last_close[tag->pair] = at;
  }
  PartedText parted;
  const ReasoningTag* open = nullptr;
  std::size_t from = 0;
  for (const auto& [at, tag] : found) {
    // Reasoning may quote other tags. One of them closes it only in a finished reply that never closes it rightly.
    if (open != nullptr &&
        (tag->role != Role::close || (tag->pair != open->pair && (is_cut || last_close[open->pair] > at)))) {
      continue;
    }
    const std::string_view before = text.substr(from, at - from);
    if (tag->role == Role::close) {
      // With no opening tag, a chat template supplied it, and all so far was reasoning.
      if (open == nullptr) parted.add_reasoning(std::exchange(parted.answer, {}));
      parted.add_reasoning(before);
    } else {
      parted.answer += before;
    }
    open = tag->role == Role::open ? tag : nullptr;
    from = at + tag->text.size();
  }
  if (open != nullptr) {
    parted.add_reasoning(text.substr(from));
  } else {
    parted.answer += text.substr(from);
  }
  parted.answer = std::string(trim(parted.answer));
  parted.is_unfinished = open != nullptr && parted.answer.empty();
  return parted;
}

std::optional<PartedText> part_opening(std::string_view text, bool is_cut) {
  for (const auto& [open, close] : reasoning_formats().openings) {
    const auto opened = is_cut || close ? open.find(text) : std::nullopt;
    if (!opened) continue;
    const std::string_view rest = text.substr(opened->end);
    const auto closed = close ? close->find(rest) : std::nullopt;
    if (!closed && !is_cut) continue;
    PartedText parted{.answer = std::string(closed ? trim(rest.substr(closed->end)) : ""), .is_unfinished = !closed};
    parted.add_reasoning(closed ? rest.substr(0, closed->begin) : rest);
    return parted;
  }
  return std::nullopt;
}

void take_parts(Reply& reply, std::optional<PartedText> parted) {
  if (!parted) return;
  reply.text = std::move(parted->answer);
  // llama.cpp can send the same thoughts both in their field and in tags.
  if (!trim(reply.reasoning).ends_with(parted->reasoning))
    reply.reasoning.append(reply.reasoning.empty() ? "" : "\n").append(parted->reasoning);
  if (parted->is_unfinished && reply.stop == Stop::finished) reply.stop = Stop::length;
}

}  // namespace

std::string_view name_of(Stop stop) { return stop_names.at(static_cast<std::size_t>(stop)); }

Stop stop_named(std::string_view name) {
  for (std::size_t i = 0; i < stop_names.size(); ++i) {
    if (stop_names.at(i) == name) return static_cast<Stop>(i);
  }
  throw InputError("\"{}\" is not a reason for a reply to stop", name);
}

Reply with_reasoning_apart(Reply reply) {
  // A letter or a word, which most replies are, is shorter than any tag.
  if (reply.stop == Stop::failed || reply.text.size() < 4) return reply;
  const bool is_cut = reply.stop == Stop::length;
  take_parts(reply, part_channels(reply.text));
  take_parts(reply, part_tags(reply.text, is_cut));
  // Once the reasoning is apart, what is left is the answer, however it opens.
  if (reply.reasoning.empty()) take_parts(reply, part_opening(reply.text, is_cut));
  return reply;
}

}  // namespace evenhand
