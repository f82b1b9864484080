#pragma once

#include <cstddef>
#include <string_view>

#include "domain/document.hpp"
#include "report/markup.hpp"

// The pieces that every HTML report is made of.
namespace evenhand {

// A whole page, with no script and nothing to fetch.
std::string page_html(std::string_view title, const Html& body);

// The N of the style class cN, which gives a series its colour.
std::size_t colour_of(std::size_t series);
// A name behind a dot of its series' colour.
Html chip_html(std::string_view name, std::size_t series);

// One entry of an <ol class=findings>. `source` says where it comes from.
Html finding_html(const exhibits::FindingList::Entry& entry, const Html& source = {});
// A figure's title, how to read it, and what its colours stand for.
Html caption_html(std::string_view title, std::string_view caption, const Html& legend);

Html html_of(const exhibits::Table& table);
Html html_of(const exhibits::Record& record);

}  // namespace evenhand
