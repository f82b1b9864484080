#include "table/compressed.hpp"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "table/limits.hpp"

// libarchive, which reads our zip archives, cannot do this job. As of 3.8.9 it refuses zstd windows over 128 MiB, which
// Reddit's dumps need, and it reads a gzip file whose checksum is wrong, or whose later part is damaged, without error.
namespace evenhand {
namespace {

constexpr std::size_t chunk = std::size_t{1} << 18U;

constexpr std::size_t max_line_bytes = std::size_t{256} << 20U;

// Gives the next piece of the input, and an empty one at its end.
using Next = std::function<std::string_view()>;
// Takes a piece of the output, and returns whether it wants more.
using Take = std::function<bool(std::string_view)>;

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }
// pzstd begins with a frame that is to be skipped.
bool is_zstd(std::string_view bytes) {
  return bytes.starts_with("\x28\xB5\x2F\xFD") || bytes.starts_with("\x50\x2A\x4D\x18");
}

void gunzip(std::string_view piece, const Next& next, const Take& take, std::string_view source) {
  z_stream stream{};
  inflateInit2(&stream, MAX_WBITS + 16);
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, &inflateEnd);
  std::vector<char> buffer(chunk);
  int status = Z_OK;
  for (; !piece.empty(); piece = next()) {
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(piece.data()));
    stream.avail_in = static_cast<uInt>(piece.size());
    do {
      // Files joined with cat hold several streams.
      if (status == Z_STREAM_END) inflateReset(&stream);
      stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
      stream.avail_out = chunk;
      status = inflate(&stream, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
        throw InputError("{}: the gzip data is damaged or cut short", source);
      }
      if (!take({buffer.data(), chunk - stream.avail_out})) return;
    } while (stream.avail_in > 0 || (stream.avail_out == 0 && status != Z_STREAM_END));
  }
  if (status != Z_STREAM_END) throw InputError("{}: the gzip data is damaged or cut short", source);
}

void unzstd(std::string_view piece, const Next& next, const Take& take, std::string_view source) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> stream(ZSTD_createDCtx(), &ZSTD_freeDCtx);
  ZSTD_DCtx_setParameter(stream.get(), ZSTD_d_windowLogMax, 31);
  std::vector<char> buffer(chunk);
  std::size_t wanted = 0;
  for (; !piece.empty(); piece = next()) {
    ZSTD_inBuffer in{piece.data(), piece.size(), 0};
    ZSTD_outBuffer out{};
    do {
      out = {buffer.data(), chunk, 0};
      wanted = ZSTD_decompressStream(stream.get(), &out, &in);
      if (ZSTD_isError(wanted) != 0) {
        throw InputError("{}: the zstd data is damaged or cut short ({})", source, ZSTD_getErrorName(wanted));
      }
      if (!take({buffer.data(), out.pos})) return;
    } while (in.pos < in.size || (out.pos == chunk && wanted != 0));
  }
  if (wanted != 0) throw InputError("{}: the zstd data is damaged or cut short", source);
}

void unpack(std::string_view first, const Next& next, const Take& take, std::string_view source) {
  if (!is_gzip(first) && !is_zstd(first)) {
    while (!first.empty() && take(first)) first = next();
    return;
  }
  std::uint64_t packed = first.size();
  std::uint64_t grown = 0;
  const auto counting_next = [&] {
    const std::string_view piece = next();
    packed += piece.size();
    return piece;
  };
  const auto checking_take = [&](std::string_view piece) {
    check_growth(packed, grown += piece.size(), source);
    return take(piece);
  };
  (is_gzip(first) ? gunzip : unzstd)(first, counting_next, checking_take, source);
}

}  // namespace

std::string decompress(std::string bytes, std::string_view source) {
  if (!is_gzip(bytes) && !is_zstd(bytes)) return bytes;
  std::string result;
  const auto keep = [&](std::string_view piece) {
    check_unpacked_size(result.size() + piece.size(), source);
    result += piece;
    return true;
  };
  // In pieces, so that its growth is judged on what has been read so far.
  std::string_view rest = bytes;
  const auto next = [&] { return std::exchange(rest, rest.substr(std::min(chunk, rest.size()))).substr(0, chunk); };
  unpack(next(), next, keep, source);
  return result;
}

void stream_lines(const Context& context, const std::filesystem::path& path,
                  const std::function<bool(std::string_view)>& take) {
  const auto fail = [&] { throw InputError("{}: cannot read it ({})", path.string(), std::strerror(errno)); };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), &std::fclose);
  if (!file) fail();
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  std::optional<Progress> progress;
  if (!no_size && size > 64 * chunk) progress.emplace(context, path.filename().string(), size, Progress::Unit::bytes);

  std::vector<char> buffer(chunk);
  const auto next = [&] {
    const std::size_t count = std::fread(buffer.data(), 1, chunk, file.get());
    if (std::ferror(file.get()) != 0) fail();
    if (progress) progress->advance(count);
    return std::string_view(buffer.data(), count);
  };
  std::string line;
  bool wants_more = true;
  const auto cut = [&](std::string_view piece) {
    context.stop_if_cancelled();
    for (auto end = piece.find('\n'); end != std::string_view::npos && wants_more; end = piece.find('\n')) {
      wants_more = take(line.append(piece.substr(0, end)));
      line.clear();
      piece.remove_prefix(end + 1);
    }
    if (line.append(piece).size() > max_line_bytes) throw InputError("{}: a line is over 256 MiB", path.string());
    return wants_more;
  };
  unpack(next(), next, cut, path.string());
  if (wants_more && !line.empty()) take(line);
}

}  // namespace evenhand
