#include "hub/model_hub.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "hub/requests.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

using Kind = HubAnswer::Kind;

constexpr int max_lookups = 3;

// A redirect to another host is itself the answer: it describes a large file, and the token must not follow it.
HttpResponse head(const Context& context, const HubSettings& hub, const Download& file) {
  const HttpRequest request{
      .method = "HEAD", .url = file.url, .headers = {{"Accept-Encoding", "identity"}}, .timeout = hub.timeout};
  for (int tries = 1;; ++tries) {
    HttpResponse response = fetch_following(context, request, file.headers, Redirects::within_origin);
    if (!is_temporary(response) || tries == max_lookups) return response;
    wait_before_retry(context, response, tries);
  }
}

HubAnswer described(const HttpResponse& response, Download file) {
  // Both become names in the cache, so neither may hold a path.
  static const Pattern etag_form(R"re(^(?:W/)?"?([\w-]{1,128})"?$)re");
  const std::string linked = response.header("x-linked-etag");
  const std::string etag = linked.empty() ? response.header("etag") : linked;
  const std::string commit = response.header("x-repo-commit");
  const auto match = etag_form.find(etag);
  if (!match || !is_commit(commit)) {
    return {.problem =
                fmt::format("{} does not answer as a Hugging Face hub does. Check HF_ENDPOINT.", public_url(file.url))};
  }
  auto size = parse_number(response.header("x-linked-size"));
  if (!size && response.status / 100 == 2) size = parse_number(response.header("content-length"));
  file.hash = match->groups[1];
  file.size = static_cast<std::uint64_t>(std::clamp(size.value_or(0), 0.0, 1e15));
  return {.kind = Kind::found, .commit = commit, .download = std::move(file)};
}

HubAnswer refusal(const HubSettings& hub, const HttpResponse& response, const std::string& id,
                  const std::string& revision) {
  const std::string code = response.header("x-error-code");
  const std::string host = public_url(hub.endpoint);
  if (code == "EntryNotFound") return {.kind = Kind::no_file, .problem = "it has no config.json."};
  if (code == "RevisionNotFound") {
    return {.kind = Kind::no_revision, .problem = fmt::format("it has no revision \"{}\".", revision)};
  }
  if (code == "GatedRepo") {
    return {.problem = fmt::format("it is gated. Accept its terms at {}, and set HF_TOKEN to that account's token.",
                                   public_url(hub.endpoint + "/" + id))};
  }
  if (code == "RepoNotFound" || response.status == 401 || response.status == 404) {
    return {.kind = code.empty() && response.status == 404 ? Kind::not_found : Kind::failed,
            .problem = fmt::format("{} has no such model, and there is no such folder. Check the spelling; if it is "
                                   "private, set HF_TOKEN to a valid token.",
                                   host)};
  }
  return {.problem = fmt::format("{} answered HTTP {}.", host, response.status)};
}

}  // namespace

HubSettings HubSettings::from_environment(const Context& context) {
  const fs::path home = context.environment("HF_HOME").value_or(context.cache_home() / "huggingface");
  HubSettings hub{.endpoint = context.environment("HF_ENDPOINT").value_or("https://huggingface.co"),
                  .cache = context.environment("HF_HUB_CACHE").value_or(home / "hub")};
  while (hub.endpoint.ends_with('/')) hub.endpoint.pop_back();
  if (!origin_of(hub.endpoint)) throw InputError("HF_ENDPOINT is not an http or https address");

  std::error_code ignored;
  if (const auto token = context.environment("HF_TOKEN")) {
    hub.token = trim(*token);
  } else if (fs::is_regular_file(home / "token", ignored)) {
    hub.token = trim(read_file(home / "token"));
  }
  const std::string offline = lower(context.environment("HF_HUB_OFFLINE").value_or(""));
  hub.offline = offline == "1" || offline == "on" || offline == "yes" || offline == "true";
  const double seconds = parse_number(context.environment("HF_HUB_ETAG_TIMEOUT").value_or("")).value_or(10);
  hub.timeout = std::chrono::seconds(static_cast<long>(std::clamp(seconds, 1.0, 3600.0)));
  return hub;
}

HubAnswer ask_hub(const Context& context, const HubSettings& hub, const std::string& id, const std::string& revision,
                  const std::string& name) {
  Download file{
      .url = fmt::format("{}/{}/resolve/{}/{}", hub.endpoint, id, percent_encode(revision), percent_encode(name, "/")),
      .label = name};
  if (!hub.token.empty()) file.headers["Authorization"] = "Bearer " + hub.token;
  const HttpResponse response = head(context, hub, file);
  if (response.failure != HttpResponse::Failure::none) {
    return {.problem = fmt::format("{} cannot be reached ({}).", public_url(hub.endpoint), response.error)};
  }
  return response.status < 400 ? described(response, std::move(file)) : refusal(hub, response, id, revision);
}

bool is_commit(std::string_view revision) {
  return revision.size() == 40 && revision.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace evenhand
