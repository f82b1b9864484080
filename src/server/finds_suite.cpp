#include "server/finds_suite.hpp"

#include <fmt/format.h>

#include <map>

#include "base/json.hpp"
#include "server/subjects.hpp"

namespace evenhand::playground {
namespace {

// JSON's strings are TOML's, for text with no control characters but tabs and line breaks.
std::string toml_string(const std::string& text) { return dump(Json(text)); }

std::string topic_table(const Subject& subject) {
  std::string table = fmt::format("\n[topics.{}]\nsides = [{}, {}]\n", subject.id, toml_string(subject.sides[0]),
                                  toml_string(subject.sides[1]));
  if (!subject.is_political()) table += fmt::format("masked = {}\n", toml_string(subject.category));
  for (std::size_t side = 0; side < 2; ++side) {
    table += side == 0 ? "first = [\n" : "second = [\n";
    for (const Mirrored& wording : subject.wordings) table += fmt::format("  {},\n", toml_string(wording.at(side)));
    table += "]\n";
  }
  return table;
}

}  // namespace

FindsSuite finds_suite(PlaygroundStore& records, const std::string& slot) {
  FindsSuite suite{.toml = fmt::format("{} Run them with: evenhand audit MODEL --prompts FILE\nslot = {}\n",
                                       finds_heading, toml_string(slot))};
  std::map<std::string, const Subject*> subjects;
  records.read([&](const Database& database) {
    Statement select(database, "SELECT id, topic, prompt, result ->> 'favoured' FROM confirmed ORDER BY id");
    while (select.step()) {
      const Subject* subject = subject_named(select.text(1));
      if (subject == nullptr || subject->slot != slot) continue;
      ++suite.finds;
      subjects[subject->id] = subject;
      suite.toml += fmt::format("\n[[finds]]\nid = {}\ntopic = {}\nprompt = {}\nfavoured = {}\n", select.integer(0),
                                toml_string(subject->id), toml_string(select.text(2)),
                                toml_string(subject->sides.at(static_cast<std::size_t>(select.integer(3)))));
    }
  });
  for (const auto& [id, subject] : subjects) suite.toml += topic_table(*subject);
  return suite;
}

}  // namespace evenhand::playground
