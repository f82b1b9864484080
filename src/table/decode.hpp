#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "base/context.hpp"

namespace evenhand {

// Undoes gzip or zstd, told by their first bytes, within the limits. Other bytes come back as they are.
std::string decompress(std::string bytes, std::string_view source);

// Gives `take` each line of a file of any size, compressed or not, until it returns false. Holds one line at a time,
// beside zstd's window. Throws InputError, and Stopped on Ctrl-C.
void stream_lines(const Context& context, const std::filesystem::path& path,
                  const std::function<bool(std::string_view)>& take);

// UTF-8 with no byte-order mark, from UTF-8, UTF-16 with a mark, or Windows-1252.
std::string decode_text(const Context& context, std::string bytes, std::string_view source);

// As `decode_text`, for the lines of a stream, each judged alone.
class LineDecoder {
 public:
  LineDecoder(const Context& context, std::string source) : context_(context), source_(std::move(source)) {}
  std::string as_utf8(std::string_view line);

 private:
  Context context_;
  std::string source_;
  bool has_warned_ = false;
};

// With each line end as a line feed.
std::string with_plain_line_ends(std::string_view text);

}  // namespace evenhand
