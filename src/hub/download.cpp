#include "hub/download.hpp"

#include <cerrno>
#include <fstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "hub/file_hash.hpp"
#include "hub/requests.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

constexpr int max_tries = 4;

bool is_intact(const Context& context, const Download& file, const fs::path& path) {
  const std::uint64_t size = fs::file_size(path);
  if (file.size != 0 && size != file.size) return false;
  if (file.hash.size() != 64 && file.hash.size() != 40) return true;
  return hash_of_content(context, path, file.hash.size() == 64 ? Hasher::sha256() : Hasher::git_blob(size)) ==
         lower(file.hash);
}

// Appends what the server has beyond the end of `part`.
HttpResponse fetch_rest(const Context& context, const Download& file, const fs::path& part) {
  std::ofstream out(part, std::ios::binary | std::ios::app);
  if (!out) throw_write_error(part, errno);
  const std::uint64_t held = fs::file_size(part);
  std::optional<Progress> progress;
  HttpRequest request{.url = file.url, .silence = std::chrono::seconds(300)};
  request.sink = [&](const HttpResponse& head, std::string_view bytes) {
    if (!progress) {
      if (head.status != 206) fs::resize_file(part, 0);
      const auto length = static_cast<std::uint64_t>(parse_number(head.header("content-length")).value_or(0));
      progress.emplace(context, file.label, length != 0 ? length : file.size, Progress::Unit::bytes);
    }
    if (!(out << bytes).flush()) throw_write_error(part, errno);
    if (!file.is_small()) progress->advance(bytes.size());
  };
  if (held > 0) request.headers["Range"] = fmt::format("bytes={}-", held);
  return fetch_following(context, std::move(request), file.headers, Redirects::anywhere);
}

}  // namespace

void download(const Context& context, const Download& file, const fs::path& target) {
  std::error_code ignored;
  fs::create_directories(target.parent_path(), ignored);
  const fs::path part = target.string() + ".incomplete";
  std::string cause;
  for (int tries = 1; tries <= max_tries; ++tries) {
    const HttpResponse response = fetch_rest(context, file, part);
    const long status = response.status;
    if (response.failure != HttpResponse::Failure::none) {
      cause = response.error;
    } else if (status / 100 == 2 || status == 416) {
      if (is_intact(context, file, part)) {
        fs::rename(part, target);
        return;
      }
      fs::remove(part);
      cause = "its bytes do not match the expected size and hash";
    } else if (is_temporary(response)) {
      cause = fmt::format("HTTP {}", status);
    } else {
      throw InputError("cannot download {} from {}: HTTP {}", file.label, public_url(file.url), status);
    }
    if (response.failure == HttpResponse::Failure::unreachable) break;
    if (tries < max_tries) wait_before_retry(context, response, tries);
  }
  throw Stopped("cannot download {} from {}: {}", file.label, public_url(file.url), cause);
}

}  // namespace evenhand
