#pragma once

#include <memory>
#include <string>
#include <vector>

#include "posts/queries.hpp"
#include "posts/services/client.hpp"

namespace evenhand::posts {

struct ServiceOptions {
  // In place of the service's own addresses. No final slash.
  std::string base_url;
  // For Reddit: search only here.
  std::string subreddit;
};

struct Page {
  // The service's reply, as `find_posts` reads it.
  Json body = Json::array();
  // Empty at the end.
  std::string cursor;
};

// An order that failed at the service. Placing it again may work.
class OrderFailed : public Stopped {
 public:
  using Stopped::Stopped;
};

// Making one reads its credentials, and sends nothing.
class PostService {
 public:
  virtual ~PostService() = default;
  // At most `limit` posts, from the start if `cursor` is empty. Throws as Client does.
  virtual Page page(const Search& search, const std::string& cursor, std::size_t limit) = 0;
};

struct ServiceKind {
  std::string name;
  std::unique_ptr<PostService> (*open)(const Context&, const ServiceOptions&);
  // The variable that holds another address for it.
  std::string url_variable;
  // The sizes of page that it accepts.
  std::size_t least_page = 1;
  std::size_t most_page = 100;
  // US dollars a post, where that is published.
  double price = 0;
  // Whether a search's first page is empty, and orders `limit` posts, which its second then fetches.
  bool takes_orders = false;
};

std::unique_ptr<PostService> open_bluesky(const Context& context, const ServiceOptions& options);
std::unique_ptr<PostService> open_reddit(const Context& context, const ServiceOptions& options);
std::unique_ptr<PostService> open_x(const Context& context, const ServiceOptions& options);
std::unique_ptr<PostService> open_bright_data(const Context& context, const ServiceOptions& options);

inline const std::vector<ServiceKind>& all_services() {
  static const std::vector<ServiceKind> kinds = {
      {.name = "bluesky", .open = open_bluesky, .url_variable = "BLUESKY_BASE_URL"},
      {.name = "reddit", .open = open_reddit, .url_variable = "REDDIT_BASE_URL"},
      {.name = "x", .open = open_x, .url_variable = "X_BASE_URL", .least_page = 10, .price = 0.005},
      {.name = "brightdata",
       .open = open_bright_data,
       .url_variable = "BRIGHTDATA_BASE_URL",
       .most_page = 100'000,
       .takes_orders = true}};
  return kinds;
}

}  // namespace evenhand::posts
