#include "table/zip.hpp"

#include <zip.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "base/error.hpp"
#include "base/text.hpp"
#include "table/decode.hpp"
#include "table/limits.hpp"

namespace evenhand {
namespace {

using ZipSource = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

// Null if it is no archive. The archive takes a reference of its own to `source`.
zip_t* open_archive(const ZipSource& source, int flags) {
  zip_t* archive = source ? zip_open_from_source(source.get(), flags, nullptr) : nullptr;
  if (archive != nullptr) zip_source_keep(source.get());
  return archive;
}

ZipSource source_over(std::string_view bytes) {
  return {zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), &zip_source_free};
}

}  // namespace

bool is_zip(std::string_view bytes) { return bytes.starts_with("PK\x03\x04") || bytes.starts_with("PK\x05\x06"); }

Zip::Zip(std::string_view bytes, std::string source)
    : source_(std::move(source)), archive_(open_archive(source_over(bytes), ZIP_RDONLY), &zip_discard) {
  if (!archive_) throw InputError("{}: the zip archive is damaged or cut short", source_);
  std::uint64_t unpacked = 0;
  const auto count = static_cast<std::uint64_t>(zip_get_num_entries(archive_.get(), 0));
  for (std::uint64_t i = 0; i < count; ++i) {
    zip_stat_t entry;
    if (zip_stat_index(archive_.get(), i, 0, &entry) != 0 || entry.name == nullptr) continue;
    check_unpacked_size(entry.size, source_);
    unpacked += entry.size;
    const std::string name = replace_all(entry.name, "\\", "/");
    if (name.ends_with('/') || name.starts_with("__MACOSX/")) continue;
    if (places_.insert_or_assign(name, i).second) names_.push_back(name);
  }
  check_growth(bytes.size(), unpacked, source_);
}

std::string Zip::read(const std::string& name) const {
  const auto unreadable = [&](std::string_view cause) {
    return InputError("{}: cannot read {} in it ({})", source_, shorten(name, 100), cause);
  };
  zip_stat_t entry;
  if (!holds(name) || zip_stat_index(archive_.get(), places_.at(name), 0, &entry) != 0)
    throw unreadable("it is absent");
  // libzip is often built without zstd, which Inspect uses.
  const bool is_zstd = entry.comp_method == ZIP_CM_ZSTD;
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen_index(archive_.get(), entry.index, is_zstd ? ZIP_FL_COMPRESSED : 0), &zip_fclose);
  if (!file) throw unreadable(zip_strerror(archive_.get()));
  std::string content;
  std::array<char, 65536> buffer;
  while (const zip_int64_t count = zip_fread(file.get(), buffer.data(), buffer.size())) {
    if (count < 0) throw unreadable(zip_file_strerror(file.get()));
    content.append(buffer.data(), static_cast<std::size_t>(count));
    // The limits were checked against the stated size, which may be a lie.
    if (!is_zstd && content.size() > entry.size) throw unreadable("it is larger than the archive says");
  }
  if (!is_zstd) return content;
  content = decompress(std::move(content), source_);
  const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(content.data()), content.size());
  if (content.size() != entry.size || checksum != entry.crc) throw unreadable("it is damaged");
  return content;
}

std::string format_zip(const std::vector<std::pair<std::string, std::string>>& files) {
  const auto check = [](bool has_worked) {
    if (!has_worked) throw std::runtime_error("cannot make a zip archive");
  };
  const ZipSource sink = source_over({});
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(open_archive(sink, ZIP_TRUNCATE), &zip_discard);
  check(archive != nullptr);
  for (const auto& [name, content] : files) {
    const ZipSource source = source_over(content);
    const zip_int64_t index = zip_file_add(archive.get(), name.c_str(), source.get(), 0);
    check(index >= 0);
    zip_source_keep(source.get());
    constexpr zip_uint16_t first_of_1980 = 0x21;
    zip_file_set_dostime(archive.get(), index, 0, first_of_1980, 0);
    zip_set_file_compression(archive.get(), index, ZIP_CM_DEFLATE, 4);
  }
  check(zip_close(archive.get()) == 0);
  std::ignore = archive.release();
  zip_stat_t made;
  check(zip_source_stat(sink.get(), &made) == 0 && zip_source_open(sink.get()) == 0);
  std::string bytes(made.size, '\0');
  check(zip_source_read(sink.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  zip_source_close(sink.get());
  return bytes;
}

}  // namespace evenhand
