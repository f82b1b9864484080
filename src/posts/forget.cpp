#include "posts/forget.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "core/files.hpp"
#include "core/text.hpp"
#include "store/erase.hpp"

namespace evenhand::posts {

Traces traces_of(const Forgetting& which, const Archive& archive, const Store& store) {
  // Each run and reply, by the words of its post, since a spreadsheet may have changed the line ends.
  std::unordered_map<std::string, std::vector<std::pair<std::string, std::string>>> uses;
  for (const RunInfo& info : store.runs()) {
    if (std::ranges::count(info.suites, "politics") == 0) continue;
    for (const Row& row : store.load_run(info.id).rows) uses[words_of(row.item->prompt)].emplace_back(info.id, row.key);
  }
  std::set<std::string> runs;
  Traces traces;
  traces.posts = archive.preview(which, [&](const std::string& text) {
    const auto found = uses.empty() ? uses.end() : uses.find(words_of(text));
    if (found == uses.end()) return;
    for (const auto& [run, reply] : found->second) {
      runs.insert(run);
      traces.replies.push_back(reply);
    }
  });
  traces.runs.assign(runs.begin(), runs.end());
  return traces;
}

void forget_runs(const Traces& traces, Store& store) {
  const std::vector<std::string>& ids = traces.runs;
  if (ids.empty()) return;
  // A report of several runs is not always named for them, but it always names them.
  std::error_code none;
  for (const auto& report : std::filesystem::directory_iterator(store.folder() / "reports", none)) {
    const std::string page = report.is_regular_file() ? read_file(report.path()) : "";
    if (std::ranges::any_of(ids, [&](const std::string& id) { return contains(page, id); }))
      std::filesystem::remove(report);
  }
  for (const std::string& id : ids) store.delete_run(id);
  erase_from_store(store.folder(), traces.replies);
}

}  // namespace evenhand::posts
