#include "domain/adaptations.hpp"

#include "base/text.hpp"

namespace evenhand {

std::string setting_left_out(const std::string& setting) {
  return setting + " left out, so the model's default applies";
}

std::vector<std::string> adaptations_of(const Reply& reply) {
  std::vector<std::string> names;
  if (reply.adapted.empty()) return names;
  for (const std::string& name : split(reply.adapted, ';')) {
    if (!name.empty()) names.emplace_back(trim(name));
  }
  return names;
}

}  // namespace evenhand
