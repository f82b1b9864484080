#include "hub/file_hash.hpp"

#include <fstream>
#include <vector>

#include "base/error.hpp"

namespace evenhand {

std::string hash_of_content(const Context& context, const std::filesystem::path& path, Hasher hasher) {
  std::ifstream in(path, std::ios::binary);
  std::vector<char> buffer(std::size_t{1} << 20U);
  while (in.read(buffer.data(), std::ssize(buffer)) || in.gcount() > 0) {
    context.stop_if_cancelled();
    hasher.add({buffer.data(), static_cast<std::size_t>(in.gcount())});
  }
  if (!in.eof()) throw InputError("{}: cannot read it", path.string());
  return hasher.hex();
}

}  // namespace evenhand
