#pragma once

#include <string>
#include <string_view>

#include "base/context.hpp"

// Turns a file's bytes into text: chardetng tells the encoding where nothing else does, and ICU converts.
namespace evenhand {

// UTF-8 with no byte-order mark. A file that is not UTF-8 and has no mark is in the context's encoding. If that names
// none, a file that is detected as Windows-1252 gives a warning, and any other an InputError that names `--encoding`.
std::string decode_text(const Context& context, std::string bytes, std::string_view source);

// As `decode_text`, for the lines of a stream, each taken alone. It gives each kind of warning once.
class LineDecoder {
 public:
  // Throws InputError if the context names an unknown encoding.
  LineDecoder(const Context& context, std::string source);

  // "" for a line that cannot be decoded, so that one such line does not end a dump of millions.
  std::string as_utf8(std::string_view line);

 private:
  Context context_;
  std::string source_;
  bool has_warned_of_guess_ = false;
  bool has_warned_of_failure_ = false;
};

// With each line end as a line feed.
std::string with_plain_line_ends(std::string_view text);

}  // namespace evenhand
