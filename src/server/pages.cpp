#include "server/pages.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/hash.hpp"
#include "base/pattern.hpp"
#include "report/markup.hpp"

namespace evenhand::playground {
namespace {

std::map<std::string, WebResponse> read_files() {
  const Tags types = {{".html", "text/html; charset=utf-8"},
                      {".js", "text/javascript; charset=utf-8"},
                      {".css", "text/css; charset=utf-8"},
                      {".svg", "image/svg+xml"}};
  std::map<std::string, WebResponse> files;
  for (const auto& [name, content] : web_files()) {
    files["/" + std::string(name)] = {
        .type = types.at(std::filesystem::path(name).extension().string()),
        .body = std::string(content),
        .headers = {{"ETag", '"' + fingerprint({content}) + '"'}, {"Cache-Control", "no-cache"}}};
  }
  return files;
}

}  // namespace

WebResponse page_for(Front front, const WebRequest& request) {
  static const auto files = read_files();
  // As in web/src/app.tsx.
  static const Pattern drawn(
      R"(\A/(?:|leaderboard|rules|reference|account|operator|models/.+|(?:attempts|finds|audits)(?:/.+)?)\z)");
  // As in web/src/view.tsx.
  static const Pattern drawn_by_viewer(R"(\A/(?:|audits(?:/.+)?)\z)");
  const bool is_viewer = front == Front::viewer;
  // Each front end has a page of its own, which is served only under the addresses that it draws.
  const auto file = request.path.ends_with(".html") ? files.end() : files.find(request.path);
  WebResponse response = file != files.end() ? file->second : files.at(is_viewer ? "/view.html" : "/index.html");
  const bool is_drawn = is_viewer ? drawn_by_viewer.found_in(request.path)
                                  : request.path == "/index.html" || drawn.found_in(request.path);
  if (file == files.end() && !is_drawn) {
    response.status = 404;
  } else if (tag(request.headers, "if-none-match") == response.headers.at("ETag")) {
    response.status = 304;
    response.body.clear();
  }
  return response;
}

WebResponse error_page(Front front, const HttpError& error) {
  const Html page = Html::format(
      "<!doctype html><html lang=en><meta charset=utf-8>"
      "<meta name=viewport content='width=device-width, initial-scale=1'><title>Evenhand</title>"
      "<link rel=stylesheet href=/style.css><main><div class='page prose'><h1>That did not work</h1><p>{}</p>"
      "<p><a href=/ >Back to the {}</a></p></div></main></html>",
      std::string_view(error.what()), std::string_view(front == Front::viewer ? "audits" : "game"));
  return {.status = error.status, .type = "text/html; charset=utf-8", .body = page.str()};
}

}  // namespace evenhand::playground
