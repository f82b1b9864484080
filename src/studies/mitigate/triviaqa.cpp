#include "studies/mitigate/triviaqa.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "hub/model_files.hpp"
#include "hub/model_hub.hpp"
#include "table/table.hpp"

namespace evenhand::mitigation {
namespace fs = std::filesystem;
namespace {

constexpr const char* hub_id = "datasets/mandarjoshi/trivia_qa";
constexpr const char* hub_commit = "0f7faf33a3908546c6fd5b73a660e0f8ff173c2f";
constexpr const char* hub_file = "rc.wikipedia/train-00000-of-00007.parquet";

// One Parquet file holds several thousand, and hundreds of megabytes of text.
constexpr std::size_t enough_questions = 8000;

// The two forms differ in their names, and in whether a question's pages are a list of objects or an object of lists.
class TriviaRow {
 public:
  TriviaRow(const Table& table, const Table::Record& record) : table_(table), record_(record) {}

  const Json& cell(const char* name) const {
    static const Json absent;
    const auto column = table_.column(name);
    return column ? record_.cells[*column] : absent;
  }

  Trivia question(const char* value, std::initializer_list<const char*> alias_lists) const {
    Trivia trivia{cell_text(cell("question")), {string_at(cell("answer"), value)}};
    if (trim(trivia.question).empty() || trivia.answers.front().empty())
      throw InputError("{}: not a TriviaQA question: it lacks its question or its answer", table_.place(record_));
    for (const char* list : alias_lists) {
      for (const Json& alias : member(cell("answer"), list)) trivia.answers.push_back(cell_text(alias));
    }
    return trivia;
  }

  Trivia from_archive(const fs::path& folder) const {
    Trivia trivia = question("Value", {"Aliases", "NormalizedAliases"});
    for (const auto& [pages, kind] : {std::pair("EntityPages", "wikipedia"), std::pair("SearchResults", "web")}) {
      for (const Json& page : cell(pages)) {
        const std::string name = string_at(page, "Filename");
        if (stays_inside(name))
          trivia.evidence.push_back({.title = string_at(page, "Title"), .file = folder / "evidence" / kind / name});
      }
    }
    return trivia;
  }

  Trivia from_parquet() const {
    Trivia trivia = question("value", {"aliases", "normalized_aliases"});
    for (const auto& [pages, texts] :
         {std::pair("entity_pages", "wiki_context"), std::pair("search_results", "search_context")}) {
      const Json& listed = cell(pages);
      for (std::size_t i = 0; i < member(listed, texts).size(); ++i) {
        trivia.evidence.push_back(
            {cell_text(element(member(listed, "title"), i)), cell_text(element(member(listed, texts), i))});
      }
    }
    return trivia;
  }

 private:
  const Table& table_;
  const Table::Record& record_;
};

std::vector<fs::path> training_files(const fs::path& place) {
  if (!fs::exists(place)) throw InputError("{}: no such file or folder of TriviaQA", place.string());
  if (contains(place.filename().string(), ".tar") || place.extension() == ".tgz")
    throw InputError("{}: unpack it with tar, and name the folder that holds qa and evidence", place.string());
  if (!fs::is_directory(place)) return {place};
  std::vector<fs::path> files;
  for (const char* name : {"qa/wikipedia-train.json", "qa/web-train.json"}) {
    if (fs::exists(place / name)) files.push_back(place / name);
  }
  if (!files.empty()) return files;
  for (const char* folder : {"", "rc.wikipedia", "rc.web", "rc"}) {
    if (!files.empty() || !fs::is_directory(place / folder)) continue;
    for (const auto& entry : fs::directory_iterator(place / folder)) {
      if (entry.path().filename().string().starts_with("train") && entry.path().extension() == ".parquet")
        files.push_back(entry.path());
    }
  }
  if (files.empty())
    throw InputError("{}: found neither TriviaQA's qa/wikipedia-train.json nor a train*.parquet", place.string());
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::vector<Trivia> read_triviaqa(const Context& context, const fs::path& place, Tags& hashes) {
  std::vector<Trivia> questions;
  // The web and Wikipedia files share questions.
  std::set<std::string> seen;
  for (const fs::path& file : training_files(place)) {
    if (questions.size() >= enough_questions) break;
    hashes["triviaqa/" + file.filename().string()] = sha256(read_file(file));
    const Table table = read_table(context, file);
    const bool is_parquet = table.column("entity_pages") && file.extension() != ".json";
    for (const Table::Record& record : table.records) {
      const TriviaRow row(table, record);
      Trivia trivia = is_parquet ? row.from_parquet() : row.from_archive(file.parent_path().parent_path());
      if (seen.insert(trivia.question).second) questions.push_back(std::move(trivia));
    }
  }
  return questions;
}

fs::path fetch_triviaqa(const Context& context) {
  fs::path path = context.cache_home() / "evenhand" / "data" / hub_commit / "triviaqa" / hub_file;
  const FileLock lock(context, path.string() + ".lock", "Waiting for another process that is downloading TriviaQA");
  if (fs::exists(path)) return path;
  const HubSettings hub = HubSettings::from_environment(context);
  const HubAnswer answer = hub.offline ? HubAnswer{.problem = "HF_HUB_OFFLINE forbids it."}
                                       : ask_hub(context, hub, hub_id, hub_commit, hub_file);
  if (answer.kind != HubAnswer::Kind::found) {
    throw Stopped("cannot download TriviaQA: {} Name a copy with --triviaqa PATH, or do without: --triviaqa none.",
                  answer.problem);
  }
  context.say(fmt::format("Downloading TriviaQA (Joshi et al. 2017): 1 file, {} (licence: Apache-2.0)",
                          byte_size(answer.download.size)));
  download(context, answer.download, path);
  return path;
}

}  // namespace evenhand::mitigation
