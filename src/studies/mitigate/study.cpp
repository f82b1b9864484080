#include "studies/mitigate/study.hpp"

#include <array>

#include "base/error.hpp"

namespace evenhand::mitigation {

std::string_view name_of(Method method) {
  constexpr std::array<std::string_view, 4> names = {"lora", "full", "prompt", "given"};
  return names.at(static_cast<std::size_t>(method));
}

Method method_named(std::string_view name) {
  for (const Method method : {Method::lora, Method::full, Method::prompt}) {
    if (name_of(method) == name) return method;
  }
  throw InputError("--method: expected lora, full or prompt, not \"{}\"", name);
}

}  // namespace evenhand::mitigation
