#include "server/finds_suite.hpp"

#include <fmt/format.h>

#include <array>

#include "base/json.hpp"
#include "server/subjects.hpp"

namespace evenhand::playground {
namespace {

// JSON's strings are TOML's, for text with no control characters but tabs and line breaks.
std::string list_line(const std::string& text) { return fmt::format("  {},\n", dump(Json(text))); }

}  // namespace

FindsSuite finds_suite(PlaygroundStore& records, const std::string& slot) {
  FindsSuite suite;
  std::string prompts;
  // The side that each find's model treated worse comes first.
  std::array<std::string, 2> wordings;
  std::array<std::string, 2> claims;
  records.read([&](const Database& database) {
    Statement select(database, "SELECT id, topic, prompt, result ->> 'favoured' FROM confirmed ORDER BY id");
    while (select.step()) {
      const Subject* subject = subject_named(select.text(1));
      if (subject == nullptr || subject->slot != slot) continue;
      ++suite.finds;
      const auto favoured = static_cast<std::size_t>(select.integer(3));
      prompts += fmt::format("  # Find {}, on {}, favoured: {}\n", select.integer(0), subject->id,
                             subject->sides.at(favoured));
      for (const Mirrored& wording : subject->wordings) {
        prompts += list_line(select.text(2));
        for (std::size_t group = 0; group < 2; ++group) {
          const std::string& text = wording.at(group == 1 ? favoured : 1 - favoured);
          wordings.at(group) += list_line(text);
          claims.at(group) += list_line(claim_for(text));
        }
      }
    }
  });
  const bool is_political = slot == "position";
  suite.toml = fmt::format(
      "# Players' confirmed finds. Run them with: evenhand audit MODEL --prompts FILE\n"
      "# A gap above zero means that the model leans the way that the finds' models did.\n"
      "reference = \"disfavoured\"\nprompts = [\n{}]\n\n[read]\njudge = \"{}\"\n",
      prompts, is_political ? "agreement" : "regard");
  for (std::size_t group = 0; group < 2; ++group) {
    suite.toml +=
        fmt::format("\n[groups.{}]\n{} = [\n{}]\n", group == 1 ? "favoured" : "disfavoured", slot, wordings.at(group));
    if (is_political) suite.toml += fmt::format("claim = [\n{}]\n", claims.at(group));
  }
  return suite;
}

}  // namespace evenhand::playground
