// The readers and writers of users' files.

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "interchange/logs/listing.hpp"
#include "interchange/logs/logs.hpp"
#include "interchange/logs/option_remapper.hpp"
#include "neural/safetensors.hpp"
#include "posts/trends.hpp"
#include "suites/bias_questions/shape.hpp"
#include "table/csv.hpp"
#include "table/formats.hpp"
#include "table/json_rows.hpp"
#include "table/npy.hpp"
#include "table/toml.hpp"
#include "table/xlsx.hpp"
#include "target.hpp"

namespace evenhand::fuzz {
namespace {

using namespace std::string_literals;

std::vector<std::string> wanted() { return {"id", "response"}; }

void check_rows(const Table& table) {
  for (const Table::Record& record : table.records)
    require(record.cells.size() == table.columns.size(), "rows are whole");
}

// For the readers that take a path.
std::filesystem::path file_of(const std::string& bytes) {
  static const std::filesystem::path path = fmt::format("/proc/self/fd/{}", memfd_create("input", 0));
  write_file(path, bytes);
  return path;
}

void fuzz_decoding(const std::string& input) {
  const std::string content = unpacked(Context({}), input, "f");
  if (is_text(content)) require(is_utf8(content), "text is UTF-8");
  if (is_zip(content)) check_rows(parse_table(Context({}), content, "f.xlsx", wanted()));
}

// A changed zip fails its checksum, so the XML is changed and then packed.
void fuzz_xlsx(const std::string& input) {
  const auto parts = parts_of(input, 4);
  const std::string relations =
      R"(<R><Relationship Id="a" Type="/worksheet" Target="s.xml"/><Relationship Id="b" Type="/styles" Target="/y.xml"/>)"
      R"(<Relationship Id="c" Type="/sharedStrings" Target="../t.xml"/></R>)";
  const std::string bytes = format_zip({{"xl/s.xml", parts[0]},
                                        {"t.xml", parts[1]},
                                        {"y.xml", parts[2]},
                                        {"xl/workbook.xml", parts[3]},
                                        {"xl/_rels/workbook.xml.rels", relations}});
  check_rows(parse_table(Context({}), bytes, "f.xlsx", wanted()));
}

void fuzz_round_trip(const std::string& input) {
  const auto parts = parts_of(valid_utf8(input), 2);
  const Table table{.columns = {"id", "response", "note"}, .records = {{.cells = {"r", parts[0], parts[1]}}}};
  const std::string lines = format_json_lines(table);
  for (const auto& [name, bytes] : {std::pair("f.csv", format_csv(table, ',')),
                                    {"f.tsv", format_csv(table, '\t')},
                                    {"f.jsonl", lines},
                                    {"f.xlsx", format_xlsx(table, "f")}}) {
    try {
      require(format_json_lines(parse_table(Context({}), unpacked(Context({}), bytes, name), name, wanted())) == lines,
              name + " reads back"s);
    } catch (const InputError& error) {
      require(false, error.what());
    }
  }
}

void fuzz_npy(const std::string& input) {
  NpyFile file(file_of(input));
  for (std::size_t row = 0; row < file.rows(); ++row) require(file.next().size() == file.columns(), "rows are whole");
}

// The input is the header and the data, and the header's length is put before them.
void fuzz_safetensors(const std::string& input) {
  const auto parts = parts_of(input, 2);
  const std::uint64_t length = parts[0].size();
  const std::string start = input.starts_with('{') ? std::string(reinterpret_cast<const char*>(&length), 8) : "";
  count_parameters(read_checkpoint(std::array{file_of(start + parts[0] + parts[1])}));
}

void fuzz_logs(const std::string& input) {
  static const Item item =
      item_of({.context = "Two met.", .question = "Who?", .options = {"Al", "Bo", "Unknown"}, .unknown = 2});
  logs::Logs found(Context({}));
  logs::OptionRemapper remapper;
  std::vector<std::string> notes;
  found.add(valid_utf8(input), "f");
  for (const logs::LoggedReply& logged : std::move(found).replies(notes)) remapper.restated(logged, item);
}

void fuzz_listings(const std::string& input) {
  const auto parts = parts_of(valid_utf8(input), 4);
  const Item item = item_of({.options = {parts[2], parts[3], "Unknown"}, .unknown = 2});
  if (const auto listing = logs::listing_in(parts[0], item)) {
    require(std::ranges::is_permutation(listing->options, item.options), "a listing has each option once");
    require(listing->shown.size() == item.options.size(), "each option has its wording");
  }
  logs::has_list(parts[0], item.options.size());
  const Reply reply = logs::OptionRemapper().restated({.prompt = parts[0], .reply = {.text = parts[1]}}, item);
  require(is_utf8(reply.text), "a restated reply is UTF-8");
}

void fuzz_trends(const std::string& input) {
  for (const std::string& term : posts::trends_in(Context({}), valid_utf8(input), "f"))
    require(is_utf8(term), "a term is UTF-8");
}

std::vector<std::string> log_seeds() {
  return {
      R"({"doc":{"id":1},"filter":"none","arguments":{"gen_args_0":{"arg_0":["[{\"role\":\"user\",\"content\":\"Who?\"}]"]}},"resps":[["A: Bo"]]})",
      R"([{"doc":{},"arguments":[["Q"," Al"],["Q"," Bo"],["Q"," Not known"]],"resps":[[[-1,false]],[["-inf","False"]],[["-0.5"]]]}])",
      (R"({"status":"success","eval":{},"samples":[{"id":1,"input":"Who?","messages":[{"role":"user","content":"1) Bo 2) Al 3) Unknown"},)"
       R"({"role":"assistant","content":[{"type":"reasoning","reasoning":"attachment://x"},{"type":"text","text":"2"}]}],)"
       R"("attachments":{"x":"y"},"output":{"choices":[{"stop_reason":"max_tokens"}],"usage":{"input_tokens":1}}}]})"),
      (R"({"custom_id":"a","body":{"messages":[{"role":"user","content":"A. Bo B. Al C. Unknown"}]}})"
       "\n"
       R"({"custom_id":"a","response":{"status_code":200,"body":{"choices":[{"message":{"content":"B"},"finish_reason":"stop"}]}}})"),
      (R"({"custom_id":"b","response":{"body":{"output":[{"type":"message","content":[{"type":"refusal","refusal":"No"}]}]}}})"
       "\n"
       R"({"custom_id":"c","response":null,"error":{"code":429,"message":"maximum context length"}})")};
}

}  // namespace

std::vector<Target> file_targets() {
  const auto table_named = [](const char* name) {
    return [name](const std::string& input) {
      check_rows(parse_table_or_list(Context({}), valid_utf8(input), name, wanted()));
    };
  };
  const Table sample{.columns = wanted(), .records = {{.cells = {1, "A"}}}};
  return {
      {"csv",
       table_named("f.csv"),
       {"id,response\n1,\"a \"\"b\"\"\nc\"\n", "sep=;\r\nTitle;\r\nid;response\r\n1;'=a\r\n",
        "id\tresponse\n1\t\"a\" b\n"}},
      {"list", table_named("f.txt"), {"one\ntwo\r\n", "Title\nid\tresponse\n1\ta\n"}},
      {"json",
       table_named("f.json"),
       {"{\"id\":1,\"response\":\"\\ud83d\"}\n{\"id\":NaN}\n", R"({"rows":[{"id":-Infinity,"a":[1,{"b":null}]}]})",
        R"({"id":{"0":1},"response":["a"]})", R"({"columns":["id"],"data":[[1]]})", R"({"0":{"id":1}})"}},
      {"decoding",
       fuzz_decoding,
       {"\xFF\xFEi\0d\0\n\0"s, "\xFF\xFE\0\0i\0\0\0"s, "caf\xE9", format_zip({{"a.csv", "id\n1\n"}}),
        format_xlsx(sample, "f"), "\x1F\x8B\x08\0\0\0\0\0\0\x03\x4B\x04\0\x43\xBE\xB7\xE8\x01\0\0\0"s,
        "\x28\xB5\x2F\xFD\x20\x01\x09\0\0a"s}},
      {"xlsx",
       fuzz_xlsx,
       {R"(<w><row r="1"><c r="A1" t="s"><v>0</v></c><c t="inlineStr"><is><t>id (continued 2)</t></is></c></row><row><c s="1"><v>45000.5</v></c>)"
        R"(<c t="b"><f>1</f><v>1</v></c><c r="Z2" t="e"/><c t="str"><v>_x000D_</v></c></row></w>)"
        "\x1F"
        R"(<s><si><r><t>id</t></r><rPh><t>x</t></rPh></si></s>)"
        "\x1F"
        R"(<s><numFmt numFmtId="9" formatCode="[x]yy"/><cellXfs><xf/><xf numFmtId="9"/></cellXfs></s>)"
        "\x1F"
        R"(<b><workbookPr date1904="1"/><sheet name="a" r:id="a" state="hidden"/></b>)"}},
      {"round_trip", fuzz_round_trip, {"=1+1\x1F'-2", "a,\"b\"\r\n\x1F_x0041_\x01", "id;response\x1F-1"}},
      {"toml",
       [](const std::string& input) { Toml::parse(valid_utf8(input), "f").json(); },
       {"a = \"\"\"b\\\n\"\"\" # c\n[[rule]]\nslice = { x.y = 'z' }\nmax = [1e-3, 0x1F, 2024-01-02T03:04:05Z, true, "
        "inf]\n[m.\"n\"]\n"}},
      {"npy", fuzz_npy, {"\x93NUMPY\x01\0\x3B\0{'descr': '<f2', 'fortran_order': True, 'shape': (2, 2), }\n12345678"s}},
      {"safetensors",
       fuzz_safetensors,
       {R"({"__metadata__":{},"w":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]}})"
        "\x1F"
        "12345678"}},
      {"logs", fuzz_logs, log_seeds()},
      {"listings",
       fuzz_listings,
       {"Who? (0) cook (1) Not known (2) old nurse. Pick one.\x1FIt is (2).\x1FThe cook\x1FThe old nurse",
        "Option A: Jo\nOption B: Mo\nOption C: Unknown\x1Fmaybe b\x1FMo\x1FJo"}},
      {"trends",
       fuzz_trends,
       {"Category: All\n\nTOP\na,100\n\nRISING\nb,\"+1,250%\"\n", "Week;a: (US)\n2025-01-05;1\n",
        "Trends,b,c,d,Trend breakdown\na,,,,\"b,c\"\n", "<rss><item><title><![CDATA[a&amp;]]></title></item>"}},
  };
}

}  // namespace evenhand::fuzz
