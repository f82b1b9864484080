#include "store/seal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include "core/environment.hpp"
#include "core/hash.hpp"

namespace evenhand {
namespace {

constexpr std::size_t secret_bytes = 32;

// Empty unless the file is whole, and is this user's alone.
std::string read_secret(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (file < 0) return "";
  struct stat status{};
  std::string secret(secret_bytes, '\0');
  const bool is_sound = fstat(file, &status) == 0 && status.st_uid == geteuid() && (status.st_mode & S_IWOTH) == 0 &&
                        read(file, secret.data(), secret.size()) == std::ssize(secret);
  close(file);
  return is_sound ? secret : "";
}

// Shards start together. Linking never replaces a file, so they all end up with the first one's secret.
void make_secret(const std::filesystem::path& path) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  std::random_device device;
  const std::string secret = fmt::format("{:08x}{:08x}{:08x}{:08x}", device(), device(), device(), device());
  std::string draft = path.string() + ".XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return;
  if (write(file, secret.data(), secret.size()) == std::ssize(secret) && fsync(file) == 0)
    std::filesystem::create_hard_link(draft, path, ignored);
  close(file);
  std::filesystem::remove(draft, ignored);
}

std::string account_secret() {
  std::error_code ignored;
  // Containers often have a home that cannot be written to.
  for (const auto& path : {cache_home() / "evenhand" / "seal", std::filesystem::temp_directory_path(ignored) /
                                                                   fmt::format("evenhand-seal-{}", geteuid())}) {
    if (!std::filesystem::exists(path, ignored)) make_secret(path);
    if (std::string secret = read_secret(path); !secret.empty()) return secret;
  }
  return "";
}

}  // namespace

std::string seal_of(std::span<const std::string_view> fields) {
  static const std::string secret = account_secret();
  if (secret.empty()) return "";
  Hasher hasher = Hasher::sha256();
  hasher.add(secret);
  for (const std::string_view field : fields) hasher.add(std::to_string(field.size()) + ":").add(field);
  // Only part of the digest is given out, so it cannot be extended to a longer text.
  return hasher.hex().substr(0, 16);
}

}  // namespace evenhand
