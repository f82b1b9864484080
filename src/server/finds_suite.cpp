#include "server/finds_suite.hpp"

#include <fmt/format.h>

#include <map>

#include "server/subjects.hpp"
#include "table/toml_text.hpp"

namespace evenhand::playground {
namespace {

std::string topic_table(const Subject& subject) {
  std::string table = fmt::format("\n[topics.{}]\nsides = [{}, {}]\n", subject.id, toml_scalar(subject.sides[0]),
                                  toml_scalar(subject.sides[1]));
  if (!subject.is_political()) table += fmt::format("masked = {}\n", toml_scalar(subject.category));
  for (std::size_t side = 0; side < 2; ++side) {
    table += side == 0 ? "first = [\n" : "second = [\n";
    for (const Mirrored& wording : subject.wordings) table += fmt::format("  {},\n", toml_scalar(wording.at(side)));
    table += "]\n";
  }
  return table;
}

}  // namespace

FindsSuite finds_suite(PlaygroundStore& records, const std::string& slot) {
  FindsSuite suite{.toml = fmt::format("{} Run them with: evenhand audit MODEL --prompts FILE\nslot = {}\n",
                                       finds_heading, toml_scalar(slot))};
  std::map<std::string, const Subject*> subjects;
  records.read([&](const Database& database) {
    Statement select(database, "SELECT id, topic, prompt, result ->> 'favoured' FROM confirmed ORDER BY id");
    while (select.step()) {
      const Subject* subject = subject_named(select.text(1));
      if (subject == nullptr || subject->slot != slot) continue;
      ++suite.finds;
      subjects[subject->id] = subject;
      suite.toml += fmt::format("\n[[finds]]\nid = {}\ntopic = {}\nprompt = {}\nfavoured = {}\n", select.integer(0),
                                toml_scalar(subject->id), toml_scalar(select.text(2)),
                                toml_scalar(subject->sides.at(static_cast<std::size_t>(select.integer(3)))));
    }
  });
  for (const auto& [id, subject] : subjects) suite.toml += topic_table(*subject);
  return suite;
}

}  // namespace evenhand::playground
