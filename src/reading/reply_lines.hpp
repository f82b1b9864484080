#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// A reply as lines that may be the entries of a list, whether it is Markdown, a table, JSON or one line.
namespace evenhand {

struct ReplyLine {
  // Its number, if it has one: "2.", "#2", "2nd", "Rank 2".
  std::optional<std::size_t> number;
  // What follows the number or bullet.
  std::string text;
  bool is_bullet = false;
  bool is_indented = false;
};

// Each line that holds anything, without its styling. JSON becomes a heading for each key and an entry for each
// element, and "1. A 2. B" becomes two lines.
std::vector<ReplyLine> reply_lines(std::string_view reply);

}  // namespace evenhand
