#pragma once

#include <functional>
#include <string_view>

namespace evenhand {

// Names are given without their prefixes.
struct XmlElement {
  std::string_view name;
  // Names and values in turn, up to a null.
  const char** attributes = nullptr;

  // "" if absent.
  std::string_view attribute(std::string_view wanted) const;
};

struct XmlVisitor {
  std::function<void(const XmlElement&)> open;
  // Gets the text since the last tag. May be absent.
  std::function<void(std::string_view name, std::string_view text)> close;
};

// Throws InputError on bad syntax, a document type or over 100 levels of nesting, and whatever the visitor throws.
void walk_xml(std::string_view xml, std::string_view source, const XmlVisitor& visitor);

}  // namespace evenhand
