#include "report/example_budget.hpp"

#include <algorithm>
#include <tuple>

#include "report/examples.hpp"
#include "report/examples_html.hpp"

namespace evenhand {
namespace {

// Of each text, where room is short: behind a problem, and behind any other row.
constexpr std::size_t needed_text_bytes = 1600;
constexpr std::size_t other_text_bytes = 600;
// What an exchange takes beyond its texts, roughly.
constexpr std::size_t exchange_markup_bytes = 300;

std::size_t rough_bytes_of(const Row* row) {
  if (row == nullptr) return 0;
  std::size_t bytes = exchange_markup_bytes;
  for (const std::string* text : {&row->prompt(), &row->reply.reasoning, &row->reply.text})
    bytes += std::min(text->size(), usual_example_bytes);
  return bytes;
}

}  // namespace

void fill_examples(const std::vector<WantedExamples>& wanted, std::size_t bytes) {
  // When an example's turn comes, its list, and its place there.
  std::vector<std::tuple<std::size_t, std::size_t, std::size_t>> turns;
  std::size_t rough_bytes = 0;
  for (std::size_t list = 0; list < wanted.size(); ++list) {
    for (std::size_t place = 0; place < wanted[list].cases.size(); ++place) {
      turns.emplace_back(wanted[list].lag + place, list, place);
      rough_bytes += rough_bytes_of(wanted[list].cases[place].row) + rough_bytes_of(wanted[list].cases[place].other);
    }
  }
  std::ranges::sort(turns);
  const bool is_short = rough_bytes > bytes;
  for (const auto& [turn, list, place] : turns) {
    const WantedExamples& each = wanted[list];
    const std::size_t text_bytes = !is_short       ? usual_example_bytes
                                   : each.lag == 0 ? needed_text_bytes
                                                   : other_text_bytes;
    std::vector<exhibits::Exchange> example = each.draw(each.cases[place], text_bytes);
    const std::size_t size = example_html(example, each.list->is_side_by_side).str().size();
    if (size > bytes) return;
    bytes -= size;
    each.list->examples.push_back(std::move(example));
  }
}

}  // namespace evenhand
