#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

struct zip;

namespace evenhand {

bool is_zip(std::string_view bytes);

// A zip archive in memory, whose bytes must outlive it. Everything throws InputError on damage or past the limits.
class Zip {
 public:
  Zip(std::string_view bytes, std::string source);

  const std::string& source() const { return source_; }
  // Its files, each once and in order. Of several with one name the last counts, since that is how a file is replaced.
  const std::vector<std::string>& names() const { return names_; }
  bool holds(const std::string& name) const { return places_.contains(name); }
  std::string read(const std::string& name) const;

 private:
  std::string source_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::vector<std::string> names_;
  std::map<std::string, std::uint64_t> places_;
};

// An archive of these names and contents. Equal files give equal bytes.
std::string format_zip(const std::vector<std::pair<std::string, std::string>>& files);

}  // namespace evenhand
