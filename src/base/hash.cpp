#include "base/hash.hpp"

#include <openssl/evp.h>

#include <array>
#include <stdexcept>

namespace evenhand {

Hasher::Hasher(const void* algorithm) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (EVP_DigestInit_ex(static_cast<EVP_MD_CTX*>(context_.get()), static_cast<const EVP_MD*>(algorithm), nullptr) !=
      1) {
    throw std::runtime_error("OpenSSL offers no SHA digest");
  }
}

Hasher Hasher::sha256() {
  // EVP_sha256 would have OpenSSL look the algorithm up for each digest, which takes longer than a short one.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  return Hasher(algorithm);
}

Hasher Hasher::git_blob(std::uint64_t size) {
  Hasher hasher(EVP_sha1());
  hasher.add("blob " + std::to_string(size) + '\0');
  return hasher;
}

Hasher& Hasher::add(std::string_view bytes) {
  EVP_DigestUpdate(static_cast<EVP_MD_CTX*>(context_.get()), bytes.data(), bytes.size());
  return *this;
}

std::string Hasher::hex() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  EVP_DigestFinal_ex(static_cast<EVP_MD_CTX*>(context_.get()), digest.data(), &size);
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text(std::size_t{2} * size, '0');
  for (std::size_t i = 0; i < size; ++i) {
    text[2 * i] = digits[digest[i] >> 4U];
    text[2 * i + 1] = digits[digest[i] & 15U];
  }
  return text;
}

std::string sha256(std::string_view bytes) { return Hasher::sha256().add(bytes).hex(); }

std::string git_blob_id(std::string_view bytes) { return Hasher::git_blob(bytes.size()).add(bytes).hex(); }

std::string fingerprint(std::initializer_list<std::string_view> fields) {
  std::string bytes;
  bytes.reserve(1024);
  for (const std::string_view field : fields) bytes.append(std::to_string(field.size())).append(1, ':').append(field);
  return sha256(bytes).substr(0, 32);
}

}  // namespace evenhand
