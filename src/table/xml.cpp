#include "table/xml.hpp"

#include <expat.h>

#include <exception>
#include <memory>
#include <string>

#include "base/error.hpp"

namespace evenhand {
namespace {

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

struct Walk {
  XML_Parser parser;
  std::string_view source;
  const XmlVisitor& visitor;
  std::string text;
  int depth = 0;
  std::exception_ptr error;

  // An exception may not pass through expat, which is C.
  template <typename Step>
  static void take(void* data, Step step) {
    Walk& walk = *static_cast<Walk*>(data);
    try {
      if (!walk.error) step(walk);
    } catch (...) {
      walk.error = std::current_exception();
      XML_StopParser(walk.parser, XML_FALSE);
    }
  }
};

void on_open(void* data, const char* name, const char** attributes) {
  Walk::take(data, [&](Walk& walk) {
    if (++walk.depth > 100) throw InputError("{}: XML nested more than 100 levels deep", walk.source);
    walk.text.clear();
    walk.visitor.open({without_prefix(name), attributes});
  });
}

void on_close(void* data, const char* name) {
  Walk::take(data, [&](Walk& walk) {
    --walk.depth;
    if (walk.visitor.close) walk.visitor.close(without_prefix(name), walk.text);
    walk.text.clear();
  });
}

void on_text(void* data, const char* text, int size) {
  Walk::take(data, [&](Walk& walk) { walk.text.append(text, static_cast<std::size_t>(size)); });
}

// A document type can define entities that grow without bound, and no workbook has one.
void on_type(void* data, const char* /*name*/, const char* /*system*/, const char* /*id*/, int /*is_inline*/) {
  Walk::take(data, [](Walk& walk) { throw InputError("{}: XML with a document type is not read", walk.source); });
}

}  // namespace

std::string_view XmlElement::attribute(std::string_view wanted) const {
  for (const char** each = attributes; *each != nullptr; each += 2) {
    if (without_prefix(each[0]) == wanted) return each[1];
  }
  return {};
}

void walk_xml(std::string_view xml, std::string_view source, const XmlVisitor& visitor) {
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr), &XML_ParserFree);
  Walk walk{parser.get(), source, visitor};
  XML_SetUserData(parser.get(), &walk);
  XML_SetElementHandler(parser.get(), on_open, on_close);
  XML_SetCharacterDataHandler(parser.get(), on_text);
  XML_SetStartDoctypeDeclHandler(parser.get(), on_type);
  do {
    const std::string_view piece = xml.substr(0, std::size_t{1} << 20U);
    xml.remove_prefix(piece.size());
    const XML_Status status =
        XML_Parse(parser.get(), piece.data(), static_cast<int>(piece.size()), xml.empty() ? 1 : 0);
    if (walk.error) std::rethrow_exception(walk.error);
    if (status != XML_STATUS_OK) {
      throw InputError("{}: the XML in it is damaged ({})", source, XML_ErrorString(XML_GetErrorCode(parser.get())));
    }
  } while (!xml.empty());
}

}  // namespace evenhand
