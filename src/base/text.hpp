#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace evenhand {

std::string_view trim(std::string_view text);
// Lower-cases ASCII letters only.
std::string lower(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
bool contains(std::string_view text, std::string_view part);

bool is_utf8(std::string_view bytes);
// Replaces each malformed byte with U+FFFD.
std::string valid_utf8(std::string_view bytes);
// NFKC, with straight quotes and no invisible characters: what a reader of replies should look at.
std::string plain_form(std::string_view text);
// `plain_form`, case-folded, as words parted by single spaces. Apostrophes vanish; other punctuation parts words.
std::string words_of(std::string_view text);
// One line that cannot steer a terminal: control characters become spaces or U+FFFD.
std::string printable(std::string_view text);
// At most `bytes` bytes and an ellipsis, cut between characters.
std::string shorten(std::string_view text, std::size_t bytes);

// The finite number that the whole text spells.
std::optional<double> parse_number(std::string_view text);
// 12345 as "12,345".
std::string with_commas(std::size_t count);
// "1 reply", "1,200 replies". The plural defaults to the singular and an s.
std::string counted(std::size_t count, std::string_view one, std::string_view many = {});

// "990 MB".
std::string byte_size(std::uint64_t bytes);

}  // namespace evenhand
