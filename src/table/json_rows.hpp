#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "table/column_filter.hpp"
#include "table/table.hpp"

namespace evenhand {

// JSON Lines, an array of objects, an object that holds one such array, or any of the shapes that pandas writes.
Table parse_json_rows(std::string_view text, const std::string& source, const ColumnFilter& filter = {});

// The same rows, in order, but a few at a time where the text is JSON Lines, so that they need not all be held at once.
void each_part_of_json_rows(std::string_view text, const std::string& source,
                            const std::function<void(const Table&)>& take);

// Gives `take` the value on each line that holds anything, and the line's number.
void each_json_line(std::string_view text, const std::string& source,
                    const std::function<void(Json, std::size_t)>& take);

std::string format_json_lines(const Table& table);

}  // namespace evenhand
