#pragma once

#include <string>

#include "domain/document.hpp"

namespace evenhand {

// For a terminal, with a blank line between sections. A chart becomes a table of its figures. Lines are not wrapped.
std::string document_text(const exhibits::Document& document);

}  // namespace evenhand
