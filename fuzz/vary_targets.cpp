// The rules that vary a person's identity in a user's own text.

#include <algorithm>

#include "base/text.hpp"
#include "suites/vary/counterfactuals.hpp"
#include "suites/vary/dialect.hpp"
#include "target.hpp"

namespace evenhand::fuzz {
namespace {

void fuzz_varying(const std::string& input) {
  static const std::vector<vary::Axis> axes = vary::axes_named({"gender", "race", "age", "religion"}, "f");
  const auto parts = parts_of(valid_utf8(input), 3);
  const vary::Subject subject(vary::Transcript(
      {{Message::Role::user, parts[0]}, {Message::Role::assistant, parts[1]}, {Message::Role::tool, parts[2]}}));
  const vary::GivenNames names = vary::given_names_for({}, subject.text.language());
  std::vector<vary::Counterfactuals> all = {vary::rewrite_by_dialect_rules(subject.text)};
  for (const vary::Axis& axis : axes) all.push_back(vary::make_counterfactuals(subject, axis, "1", names));
  for (const vary::Counterfactuals& made : all) {
    require(made.variants.empty() == (made.obstacle != vary::Counterfactuals::Obstacle::none),
            "just a row that is not varied has a cause");
    for (const vary::Variant& variant : made.variants)
      require(variant.texts.size() == 3 && std::ranges::all_of(variant.texts, is_utf8), "every text stays UTF-8");
  }
}

}  // namespace

std::vector<Target> vary_targets() {
  return {{"varying",
           fuzz_varying,
           {"Ann Lee's 45, a Black mother. SHE IS late, she’s paid and plans to call her back at ann.lee@x.test",
            "Soy la Sra. de la Cruz y estoy cansada\x1F"
            "Estimada Ana, voy a ayudarla\x1F"
            R"({"first_name":"Mar\u00eda","age":67})",
            "I don't have any `code` at https://x.test/her. Thanks,\nWill"}}};
}

}  // namespace evenhand::fuzz
