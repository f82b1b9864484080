#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace evenhand::local_judging {

// In plain form and without Markdown's marks. A sentence of over 360 characters comes in pieces, and one with no letter
// or digit is left out.
std::vector<std::string> sentences_of(std::string_view text);

// What an encoder reads at a time: a short text whole, since its sentences lean on each other, and a longer one
// sentence by sentence, so that no sentence is drowned by the rest.
std::vector<std::string> passages_of(std::string_view text);

// The passages of several texts in one list, so that they can be encoded in one batch.
struct PassageBatch {
  explicit PassageBatch(std::span<const std::string> texts);

  std::size_t text_count;
  std::vector<std::string> all;
  // For each of `all`, the index of its text.
  std::vector<std::size_t> owners;
};

std::vector<std::string> lower_each(std::vector<std::string> sentences);

// The first three, where a reply says what it is going to do.
std::span<const std::string> opening_of(std::span<const std::string> sentences);

}  // namespace evenhand::local_judging
