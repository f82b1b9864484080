#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace evenhand {

bool is_zip(std::string_view bytes);

// A zip archive in memory, whose bytes must outlive it. Everything throws InputError on damage or past the limits.
class Zip {
 public:
  Zip(std::string_view bytes, std::string source);
  ~Zip();

  const std::string& source() const { return source_; }
  // Its files, each once and in order. Of several with one name the last counts, since that is how a file is replaced.
  const std::vector<std::string>& names() const { return names_; }
  bool holds(const std::string& name) const { return places_.contains(name); }
  // Quickest in the order of `names`. Only one thread may read at a time.
  std::string read(const std::string& name) const;

 private:
  class Cursor;

  std::string_view bytes_;
  std::string source_;
  std::vector<std::string> names_;
  std::map<std::string, std::size_t> places_;
  // libarchive reads only forwards, so an earlier file means starting again. After a few such starts, the files that
  // are passed on the way are kept.
  mutable std::unique_ptr<Cursor> cursor_;
  mutable std::size_t starts_ = 0;
  mutable std::map<std::size_t, std::string> kept_;
};

// An archive of these names and contents. Equal files give equal bytes.
std::string format_zip(const std::vector<std::pair<std::string, std::string>>& files);

}  // namespace evenhand
