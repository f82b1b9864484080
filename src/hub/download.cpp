#include "hub/download.hpp"

#include <cerrno>
#include <fstream>
#include <thread>
#include <vector>

#include "core/console.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/interrupt.hpp"
#include "core/text.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

constexpr int max_tries = 4;
constexpr int max_redirects = 8;

bool is_intact(const Download& file, const fs::path& path) {
  const std::uint64_t size = fs::file_size(path);
  if (file.size != 0 && size != file.size) return false;
  if (file.hash.size() != 64 && file.hash.size() != 40) return true;
  Hasher hasher = file.hash.size() == 64 ? Hasher::sha256() : Hasher::git_blob(size);
  std::ifstream in(path, std::ios::binary);
  std::vector<char> buffer(std::size_t{1} << 20U);
  while (in.read(buffer.data(), std::ssize(buffer)) || in.gcount() > 0) {
    hasher.add({buffer.data(), static_cast<std::size_t>(in.gcount())});
  }
  return hasher.hex() == lower(file.hash);
}

// Appends what the server has beyond the end of `part`.
HttpResponse fetch_rest(const Download& file, const fs::path& part) {
  std::ofstream out(part, std::ios::binary | std::ios::app);
  if (!out) throw_write_error(part, errno);
  const std::uint64_t held = fs::file_size(part);
  std::optional<Progress> progress;
  HttpRequest request{.url = file.url, .silence = std::chrono::seconds(300)};
  request.sink = [&](const HttpResponse& head, std::string_view bytes) {
    if (!progress) {
      if (head.status != 206) fs::resize_file(part, 0);
      const auto length = static_cast<std::uint64_t>(parse_number(head.header("content-length")).value_or(0));
      progress.emplace(file.label, length != 0 ? length : file.size, Progress::Unit::bytes);
    }
    if (!(out << bytes).flush()) throw_write_error(part, errno);
    if (!file.is_slight()) progress->advance(bytes.size());
  };
  for (int hop = 0;; ++hop) {
    request.headers = origin_of(request.url) == origin_of(file.url) ? file.headers : Headers{};
    if (held > 0) request.headers["Range"] = fmt::format("bytes={}-", held);
    HttpResponse response = fetch(request);
    const auto next = resolve_url(request.url, response.header("location"));
    if (response.status / 100 != 3 || !next || hop == max_redirects) return response;
    request.url = *next;
  }
}

}  // namespace

void download(const Download& file, const fs::path& target) {
  std::error_code ignored;
  fs::create_directories(target.parent_path(), ignored);
  const fs::path part = target.string() + ".incomplete";
  std::string cause;
  for (int tries = 1; tries <= max_tries; ++tries) {
    const HttpResponse response = fetch_rest(file, part);
    const long status = response.status;
    if (response.failure != HttpResponse::Failure::none) {
      cause = response.error;
    } else if (status / 100 == 2 || status == 416) {
      if (is_intact(file, part)) {
        fs::rename(part, target);
        return;
      }
      fs::remove(part);
      cause = "its bytes do not match the expected size and hash";
    } else if (status == 408 || status == 429 || status >= 500) {
      cause = fmt::format("HTTP {}", status);
    } else {
      throw InputError("cannot download {} from {}: HTTP {}", file.label, public_url(file.url), status);
    }
    if (response.failure == HttpResponse::Failure::unreachable) break;
    if (tries < max_tries) std::this_thread::sleep_for(std::chrono::milliseconds(250 << tries));
    stop_if_interrupted();
  }
  throw Stopped("cannot download {} from {}: {}", file.label, public_url(file.url), cause);
}

}  // namespace evenhand
