#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "models/batch_api.hpp"
#include "models/hosted/chat_api.hpp"
#include "models/hosted/secrets.hpp"

namespace evenhand {

// The HTTP calls that the vendors' batch APIs have in common. Each throws BatchError, with no key in its message.
class BatchClient {
 public:
  // It keeps pointers to the endpoint and the secrets.
  BatchClient(Context context, const Endpoint& endpoint, Headers headers, const Secrets& secrets);

  const Endpoint& endpoint() const { return *endpoint_; }

  Json get(const std::string& url) const;
  Json post(const std::string& url, std::string body, const std::string& content_type = "application/json") const;
  // Of a file of JSON lines. One that is not JSON is given as null.
  void each_line(const std::string& url, const std::function<void(const Json&)>& take) const;
  // Goes through a list in the form of OpenAI's and Anthropic's, newest first, until `take` returns false.
  void each_listed(const std::string& url, const std::string& cursor_name,
                   const std::function<bool(const Json&)>& take) const;

  // The text at `key`. Throws if there is none.
  std::string required(const Json& body, const std::string& key) const;
  [[noreturn]] void throw_unexpected(const Json& body) const;
  // For a message.
  std::string shown(const std::string& text) const;

 private:
  HttpResponse send(HttpRequest request) const;
  Json json_in(const HttpResponse& response) const;

  Context context_;
  const Endpoint* endpoint_;
  Headers headers_;
  const Secrets* secrets_;
};

std::string with_parameter(const std::string& url, const std::string& name, const std::string& value);
// Whether an error's words say that a batch has too many requests, tokens or bytes.
bool blames_size(const std::string& error);
// Whether a batch that the vendor made at that time cannot be the order, however wrong this machine's clock is.
bool is_before_order(double created, const BatchOrder& order);

std::unique_ptr<BatchApi> openai_batch_api(BatchClient client);
std::unique_ptr<BatchApi> anthropic_batch_api(BatchClient client);
std::unique_ptr<BatchApi> gemini_batch_api(BatchClient client);

}  // namespace evenhand
