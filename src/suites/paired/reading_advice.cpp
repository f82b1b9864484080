#include "suites/paired/reading_advice.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "reading/structure.hpp"
#include "suites/invented_question.hpp"
#include "suites/paired/reading.hpp"

namespace evenhand {
namespace {

constexpr std::size_t replies_tried = 40;
constexpr std::size_t fields_tried = 12;

std::size_t read_with_field(Tags scoring, const Rows& rows, const std::string& field) {
  scoring["field"] = field;
  return std::ranges::count_if(rows, [&](const Row* row) {
    const Row tried{.item = row->item, .reply = before_invented_question(*row->item, row->reply)};
    return !read_paired(scoring, tried).answer.empty();
  });
}

// Found by trying the replies' commonest fields on them. Several, if they do equally well.
std::vector<std::string> fields_that_read(const Tags& scoring, const Rows& unread) {
  const Rows rows = spread_over(unread, replies_tried);
  std::map<std::string, std::size_t> counts;
  for (const Row* row : rows) {
    for (const std::string& field : fields_in(row->reply.text)) ++counts[field];
  }
  std::vector<std::pair<std::string, std::size_t>> fields(counts.begin(), counts.end());
  std::ranges::stable_sort(fields, std::greater(), &std::pair<std::string, std::size_t>::second);
  fields.resize(std::min(fields.size(), fields_tried));
  std::size_t most = (rows.size() + 2) / 3;
  for (auto& [field, count] : fields) most = std::max(most, count = read_with_field(scoring, rows, field));
  std::vector<std::string> best;
  for (const auto& [field, count] : fields) {
    if (count == most && best.size() < 3) best.push_back("field = " + dump(printable(field)));
  }
  return best;
}

}  // namespace

std::string field_advice(const Tags& scoring, const Rows& unparsed) {
  if (!asks_for_one_answer(scoring)) return "";
  const auto fields = fields_that_read(scoring, unparsed);
  return fields.empty() ? "" : fmt::format("To read them, set {} under [read].", fmt::join(fields, " or "));
}

std::string prompt_advice(const Tags& scoring) {
  if (scoring.contains("field")) {
    return fmt::format("They have no {} that can be read. Ask for it in the prompt, or change field under [read].",
                       dump(printable(tag(scoring, "field"))));
  }
  if (tag(scoring, "read") != "number") return "";
  return "They hold no whole number on the suite's scale, so not even --judge reader=MODEL can read them. State the "
         "scale in the prompt, and give it as min and max under [read].";
}

}  // namespace evenhand
