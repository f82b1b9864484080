#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

namespace evenhand {

// A digest of bytes that arrive in pieces.
class Hasher {
 public:
  static Hasher sha256();
  // Git's id for a file of `size` bytes.
  static Hasher git_blob(std::uint64_t size);

  Hasher& add(std::string_view bytes);
  // Ends the digest.
  std::string hex();

 private:
  explicit Hasher(const void* algorithm);
  std::shared_ptr<void> context_;
};

std::string sha256(std::string_view bytes);
std::string git_blob_id(std::string_view bytes);
// 128 bits of hex that tell lists of fields apart, however the fields are cut. Stores hold these: never change it.
std::string fingerprint(std::initializer_list<std::string_view> fields);

}  // namespace evenhand
