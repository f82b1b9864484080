#pragma once

#include "base/tags.hpp"
#include "models/hosted/body_template.hpp"
#include "models/hosted/chat_api.hpp"

namespace evenhand {

// Where a model of the provider `http` is asked, with what its settings take from the environment.
struct HttpEndpoint {
  Endpoint endpoint;
  // The value of each of the body's variables.
  Tags body_variables;
};

// Throws InputError on a variable that is not set, and on a URL that is none.
HttpEndpoint http_endpoint(const Context& context, const ModelSpec& spec, const BodyTemplate& body);

}  // namespace evenhand
