#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "report/markup.hpp"
#include "report/scorecard.hpp"

namespace evenhand {

// The id of the place on the page that shows a model's figure, or "" if there is none.
using FigureAnchor = std::function<std::string(std::size_t model, const std::string& suite, const FigureName& figure)>;

// The headline, the table, the top findings and the reference models. It needs the styles of scorecard.css.
Html scorecard_html(const Scorecard& card, const FigureAnchor& anchor_of = {});

// The same with its own styles, which touch nothing else, for a page that is not ours, such as a notebook.
std::string scorecard_fragment(const Scorecard& card);

}  // namespace evenhand
