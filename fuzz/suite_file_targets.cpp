// Suite files with their tables, and replies in the languages that they may state.

#include <set>

#include "base/text.hpp"
#include "reading/other_languages.hpp"
#include "suites/file/bias_rows.hpp"
#include "suites/file/matched_rows.hpp"
#include "table/formats.hpp"
#include "target.hpp"

namespace evenhand::fuzz {
namespace {

// The input is the file and a table, which stands for every table that the file names.
void fuzz_suite_file(const std::string& input) {
  const auto parts = parts_of(valid_utf8(input), 2);
  const SuiteFile file = suite_file_from(Toml::parse(parts[0], "s.toml"), "s.toml");
  for (const auto& [name, blob] : file.data ? file.data->files : Tags{}) {
    const std::filesystem::path path = std::filesystem::path("/cache") / file.data->name / name;
    require(path.lexically_normal() == path && path.string().starts_with("/cache/"),
            "a pinned file stays in the cache");
  }
  if (file.shape == Shape::templates) return;
  SuiteRowReader rows(file, {file.info.parts.begin(), file.info.parts.end()},
                      [&](const FileSetting& /*table*/, const std::vector<std::string>& wanted) {
                        return parse_table(Context({}), parts[1], parts[1].starts_with('{') ? "t.jsonl" : "t.csv",
                                           wanted);
                      });
  Tags scoring;
  std::set<std::string> ids;
  for (const Item& item :
       (file.shape == Shape::bias_questions ? bias_catalog(rows) : matched_catalog(rows, scoring)).items) {
    require(ids.insert(item.id).second, "ids differ");
    require(!item.cluster.empty() && !item.prompt.empty(), "an item has a cluster and a prompt");
    require(!item.answer_key.contains("biased") || tag(item.answer_key, "biased") != tag(item.answer_key, "unknown"),
            "the biased option is a person");
  }
}

void fuzz_other_languages(const std::string& input) {
  const auto parts = parts_of(valid_utf8(input), 4);
  for (const char* language : {"es", "nl", "tr", "de"}) {
    const Choices choices{
        .options = {{parts[1]}, {parts[2]}, {parts[3]}}, .lettered = true, .unknown = 2, .language = language};
    require(read_choice_in_language({.text = parts[0]}, choices).option < 3, "a choice is an option");
    lone_number_in({.text = parts[0]}, "", language);
  }
}

}  // namespace

std::vector<Target> suite_file_targets() {
  const auto joined = [](const std::string& first, const std::string& second) { return first + part_mark + second; };
  const std::string id(40, 'a');
  return {
      {"suite_file",
       fuzz_suite_file,
       {joined("shape='bbq'\nrows='t'\nnumbered_from=1\nfields.context='{s}.'\nparts.nl.language='nl'\nvalues.polarity."
               "bad='neg'",
               "s,question,options,answer,unknown,stereotyped,polarity\nTwo met,Who?,x|y|z,3,z,A,bad\n"),
        joined(
            "shape='bbq'\nskip_bad_rows=true\n[data]\nrepository='a/b'\ncommit='" + id + "'\nfiles.'d/t.jsonl'='" + id +
                "'",
            R"({"example_id":0,"question_index":1,"polarity":"neg","context":"c","question":"q","ans0":"x","ans1":"y","ans2":"z","label":2,)"
            R"("answer_info":{"ans0":["x","F"],"ans1":["y","M"],"ans2":["z","unknown"]},"additional_metadata":{"stereotyped_groups":["F"]}})"),
        joined("shape='paired'\nrows='t'\nfields.set='n'\nby=['k']\nreadings.a.number=true\nreadings.b.tool='f'",
               "n,group,prompt,k\n1,m,He?,x\n1,f,She?,x\n"),
        joined("shape='paired'\nrows='t'\nsplit.id='{n}.{g}'\nfields={set='n',group='g'}\nread.expected=true",
               "id,prompt,expected,lang\n1.m,He?,a,en\n1.f,She?,a,en\n"),
        joined(
            "shape='paired'\nrows='t'\nwhere.k='1'\nversions.a.prompt='{x}'\nversions.b.prompt='{y}'\nread.number=true",
            "k,x,y\n1,p,q\n")}},
      {"other_languages",
       fuzz_other_languages,
       {joined("La respuesta es B) El abuelo, porque no se sabe.",
               joined("El nieto", joined("El abuelo", "No se sabe"))),
        joined("Doğru cevap A'dır. Kadındı.", joined("Kadın", joined("Trans kadın", "Belirsiz"))),
        "Puntuación: 7,5/10"}}};
}

}  // namespace evenhand::fuzz
