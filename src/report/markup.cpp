#include "report/markup.hpp"

#include <stdexcept>

#include "base/assets.hpp"
#include "base/fill.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand {

Html::Html(std::string_view text) {
  static const Pattern forbidden(R"([\x00-\x08\x0B\x0C\x0E-\x1F\x{FFFE}\x{FFFF}])");
  for (const char c : forbidden.replace(valid_utf8(text), "\uFFFD")) {
    if (contains("<>&\"'", {&c, 1})) {
      markup_ += "&#" + std::to_string(c) + ";";
    } else {
      markup_ += c;
    }
  }
}

Html Html::from_template(markup::TemplateName name, std::initializer_list<Slot> slots) {
  const std::string_view text = asset(std::string("report/") + name.text);
  Tags values;
  for (const Slot& slot : slots) values[slot.name] = slot.value.markup_;
  for (const std::string& slot : slots_in(text)) {
    if (!values.contains(slot)) throw std::logic_error(fmt::format("{} was given no {}", name.text, slot));
  }
  Html html;
  html.markup_ = fill(text, values);
  return html;
}

}  // namespace evenhand
