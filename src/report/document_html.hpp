#pragma once

#include <string>

#include "domain/document.hpp"

namespace evenhand {

// One page with no script and nothing to fetch.
std::string document_html(const exhibits::Document& document);

}  // namespace evenhand
