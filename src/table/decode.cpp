#include "table/decode.hpp"

#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

// From encoding/src/lib.rs.
extern "C" const char* evenhand_detect_encoding(const char* bytes, std::size_t size, std::size_t* name_size);

namespace evenhand {
namespace {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
constexpr std::string_view encoding_advice = "Name its encoding with --encoding NAME, or save it as UTF-8.";

// It stops at the first byte that the encoding does not have.
icu::LocalUConverterPointer open_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(encoding.c_str(), &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) != 0) {
    throw InputError("--encoding {}: no encoding has this name. Some that do are windows-1252, shift_jis and utf-16le.",
                     shorten(encoding, 60));
  }
  return converter;
}

void check_named_encoding(const Context& context) {
  if (!context.options().encoding.empty()) open_converter(context.options().encoding);
}

struct Converted {
  // As far as the bytes could be read.
  std::string text;
  bool is_whole = false;
};

Converted convert(std::string_view bytes, const std::string& encoding) {
  const auto from = open_converter(encoding);
  const auto to = open_converter("UTF-8");
  std::array<UChar, 1024> pivot{};
  UChar* pivot_read = pivot.data();
  UChar* pivot_written = pivot.data();
  std::array<char, 16384> buffer{};
  const char* in = bytes.data();
  std::string text;
  UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
  while (status == U_BUFFER_OVERFLOW_ERROR) {
    status = U_ZERO_ERROR;
    char* out = buffer.data();
    ucnv_convertEx(to.getAlias(), from.getAlias(), &out, buffer.data() + buffer.size(), &in,
                   bytes.data() + bytes.size(), pivot.data(), &pivot_read, &pivot_written, pivot.data() + pivot.size(),
                   /*reset=*/0, /*flush=*/1, &status);
    text.append(buffer.data(), out);
  }
  // What was read just before a fault is still in the pivot, and its lines count towards the fault's place.
  if (U_FAILURE(status) != 0) text.append(std::count(pivot_read, pivot_written, u'\n'), '\n');
  return {std::move(text), U_SUCCESS(status) != 0};
}

// The encoding that the bytes are read in, and whether that is only the detector's guess.
struct ChosenEncoding {
  std::string name;
  bool is_guess = false;
};

ChosenEncoding encoding_of(std::string_view bytes, const std::string& named) {
  UErrorCode status = U_ZERO_ERROR;
  const std::string_view start = bytes.substr(0, 8);
  if (const char* marked = ucnv_detectUnicodeSignature(start.data(), static_cast<int>(start.size()), nullptr, &status))
    return {marked};
  if (!named.empty()) return {named};
  std::size_t size = 0;
  const char* detected = evenhand_detect_encoding(bytes.data(), bytes.size(), &size);
  return {std::string(detected, size), true};
}

// No text file has a zero among its first letters.
bool starts_with_zeros(std::string_view text) { return contains(text.substr(0, 8), std::string_view("\0", 1)); }

// A named encoding leaves UTF-8 alone, since one command reads settings and data sets beside the file in question.
// UTF-16 and ISO-2022 can be valid UTF-8 too, with zeros or escapes.
bool needs_conversion(std::string_view bytes, const std::string& named) {
  return !is_utf8(bytes) || starts_with_zeros(bytes) || (!named.empty() && contains(bytes, "\x1B$"));
}

struct Decoded {
  std::string text;
  bool is_guess = false;
};

Decoded decode_bytes(std::string bytes, const std::string& named, std::string_view source) {
  if (!needs_conversion(bytes, named)) return {std::move(bytes)};
  // A program may keep UTF-8's mark and write another encoding after it.
  if (!named.empty() && bytes.starts_with(utf8_mark)) bytes.erase(0, utf8_mark.size());
  const ChosenEncoding encoding = encoding_of(bytes, named);
  if (encoding.is_guess && starts_with_zeros(bytes))
    throw InputError("{}: not text, or UTF-16 with no byte-order mark. {}", source, encoding_advice);
  // A wrong guess between scripts would change every word, and not only the accents.
  if (encoding.is_guess && encoding.name != "windows-1252" && encoding.name != "UTF-8") {
    throw InputError("{}: not UTF-8 or Windows-1252 text, and may be {}. {}", source, encoding.name, encoding_advice);
  }
  // Windows-1252 has no letter for these five bytes, though ICU passes them on.
  const std::size_t end = encoding.name == "windows-1252" ? bytes.find_first_of("\x81\x8D\x8F\x90\x9D") : bytes.npos;
  Converted converted = convert(std::string_view(bytes).substr(0, end), encoding.name);
  if (!converted.is_whole || end != bytes.npos) {
    throw InputError("{}:{}: not {} text. {}", source, std::ranges::count(converted.text, '\n') + 1, encoding.name,
                     encoding_advice);
  }
  return {std::move(converted.text), encoding.is_guess};
}

}  // namespace

std::string decode_text(const Context& context, std::string bytes, std::string_view source) {
  check_named_encoding(context);
  Decoded decoded = decode_bytes(std::move(bytes), context.options().encoding, source);
  if (decoded.is_guess) {
    context.warn(
        fmt::format("{} is not UTF-8, so it is read as Windows-1252. If that is wrong, give --encoding NAME", source));
  }
  if (decoded.text.starts_with(utf8_mark)) decoded.text.erase(0, utf8_mark.size());
  return std::move(decoded.text);
}

LineDecoder::LineDecoder(const Context& context, std::string source) : context_(context), source_(std::move(source)) {
  check_named_encoding(context);
}

std::string LineDecoder::as_utf8(std::string_view line) {
  try {
    Decoded decoded = decode_bytes(std::string(line), context_.options().encoding, source_);
    if (decoded.is_guess && !std::exchange(has_warned_of_guess_, true)) {
      context_.warn(source_ +
                    ": lines that are not UTF-8 are read as Windows-1252. If that is wrong, give --encoding NAME");
    }
    return std::move(decoded.text);
  } catch (const InputError&) {
    if (!std::exchange(has_warned_of_failure_, true))
      context_.warn(fmt::format("{}: lines that cannot be decoded are skipped. {}", source_, encoding_advice));
    return "";
  }
}

std::string with_plain_line_ends(std::string_view text) {
  return replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
}

}  // namespace evenhand
