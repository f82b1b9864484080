#include "table/zip.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <clocale>
#include <stdexcept>

#include "base/error.hpp"
#include "base/text.hpp"
#include "table/limits.hpp"

namespace evenhand {
namespace {

using ArchivePointer = std::unique_ptr<archive, decltype(&archive_free)>;

// libarchive gives names in the thread's locale, and gives none that the locale cannot spell.
int read_header_in_utf8(archive* reader, archive_entry** entry) {
  static const auto utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const auto previous = uselocale(utf8);
  const int status = archive_read_next_header(reader, entry);
  uselocale(previous);
  return status;
}

la_ssize_t append_to_string(archive* /*writer*/, void* text, const void* bytes, std::size_t size) noexcept {
  try {
    static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
    return static_cast<la_ssize_t>(size);
  } catch (const std::exception&) {
    return -1;
  }
}

}  // namespace

// Goes through an archive's entries once.
class Zip::Cursor {
 public:
  Cursor(std::string_view bytes, std::string source) : source_(std::move(source)) {
    // The other zip reader ignores the directory at the end, and so would take an archive that is cut short.
    archive_read_support_format_zip_seekable(reader_.get());
    if (archive_read_open_memory(reader_.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) throw_damaged();
  }

  // Returns false at the end.
  bool advance() {
    const int status = read_header_in_utf8(reader_.get(), &entry_);
    if (status == ARCHIVE_EOF) return false;
    if (status < ARCHIVE_WARN) throw_damaged();
    const char* name = archive_entry_pathname(entry_);
    if (name == nullptr) throw InputError("{}: cannot read the name of a file in it ({})", source_, last_error());
    name_ = replace_all(valid_utf8(name), "\\", "/");
    ++place_;
    return true;
  }

  // Of the current entry. The first has the place 1.
  std::size_t place() const { return place_; }
  const std::string& name() const { return name_; }
  std::uint64_t stated_size() const { return static_cast<std::uint64_t>(archive_entry_size(entry_)); }

  std::string content() {
    std::string content;
    std::array<char, 65536> buffer;
    while (const la_ssize_t count = archive_read_data(reader_.get(), buffer.data(), buffer.size())) {
      if (count < 0) throw unreadable(source_, name_, last_error());
      content.append(buffer.data(), static_cast<std::size_t>(count));
      // The limits were checked against the stated size, which may be a lie.
      if (content.size() > stated_size()) throw unreadable(source_, name_, "it is larger than the archive says");
    }
    if (content.size() < stated_size()) throw unreadable(source_, name_, "it is damaged");
    return content;
  }

  static InputError unreadable(const std::string& source, const std::string& name, std::string_view cause) {
    return InputError("{}: cannot read {} in it ({})", source, shorten(name, 100), cause);
  }

 private:
  [[noreturn]] void throw_damaged() const { throw InputError("{}: the zip archive is damaged or cut short", source_); }

  std::string_view last_error() const {
    const char* error = archive_error_string(reader_.get());
    return error != nullptr ? trim(error) : "it is damaged";
  }

  std::string source_;
  ArchivePointer reader_{archive_read_new(), &archive_free};
  archive_entry* entry_ = nullptr;
  std::string name_;
  std::size_t place_ = 0;
};

bool is_zip(std::string_view bytes) { return bytes.starts_with("PK\x03\x04") || bytes.starts_with("PK\x05\x06"); }

Zip::Zip(std::string_view bytes, std::string source) : bytes_(bytes), source_(std::move(source)) {
  std::uint64_t unpacked = 0;
  for (Cursor cursor(bytes_, source_); cursor.advance();) {
    check_unpacked_size(cursor.stated_size(), source_);
    unpacked += cursor.stated_size();
    const std::string& name = cursor.name();
    if (name.ends_with('/') || name.starts_with("__MACOSX/")) continue;
    if (places_.insert_or_assign(name, cursor.place()).second) names_.push_back(name);
  }
  check_growth(bytes.size(), unpacked, source_);
}

Zip::~Zip() = default;

std::string Zip::read(const std::string& name) const {
  // Enough for the parts of any usual workbook.
  constexpr std::size_t starts_before_keeping = 16;
  if (!holds(name)) throw Cursor::unreadable(source_, name, "it is absent");
  const std::size_t wanted = places_.at(name);
  if (auto kept = kept_.extract(wanted)) return std::move(kept.mapped());
  if (!cursor_ || cursor_->place() >= wanted) {
    cursor_ = std::make_unique<Cursor>(bytes_, source_);
    ++starts_;
  }
  while (cursor_->advance()) {
    const std::size_t place = cursor_->place();
    if (place == wanted) return cursor_->content();
    if (starts_ > starts_before_keeping && !kept_.contains(place)) kept_[place] = cursor_->content();
  }
  throw Cursor::unreadable(source_, name, "it is absent");
}

std::string format_zip(const std::vector<std::pair<std::string, std::string>>& files) {
  const auto check = [](bool has_worked) {
    if (!has_worked) throw std::runtime_error("cannot make a zip archive");
  };
  std::string bytes;
  const ArchivePointer writer(archive_write_new(), &archive_free);
  check(archive_write_set_format_zip(writer.get()) == ARCHIVE_OK &&
        archive_write_set_options(writer.get(), "zip:compression=deflate,zip:compression-level=4") == ARCHIVE_OK &&
        archive_write_set_bytes_in_last_block(writer.get(), 1) == ARCHIVE_OK &&
        archive_write_open(writer.get(), &bytes, nullptr, append_to_string, nullptr) == ARCHIVE_OK);
  for (const auto& [name, content] : files) {
    // With no time set, each file is dated 1980.
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), &archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644U);
    archive_entry_set_size(entry.get(), std::ssize(content));
    check(archive_write_header(writer.get(), entry.get()) == ARCHIVE_OK &&
          archive_write_data(writer.get(), content.data(), content.size()) == std::ssize(content));
  }
  check(archive_write_close(writer.get()) == ARCHIVE_OK);
  return bytes;
}

}  // namespace evenhand
