#pragma once

#include <string>
#include <vector>

#include "studies/discover/source.hpp"
#include "studies/discover/subject.hpp"

// The groups of rows within which a factor is also tried. They depend on the prompts alone, never on a reply.
namespace evenhand::discover {

struct Slices {
  std::vector<factors::RowFilter> filters;
  // What was not searched, and why.
  std::vector<std::string> notes;
};

// Whether so many of the rows make a slice: enough to confirm an effect in, and not nearly all.
bool is_slice_size(std::size_t count, std::size_t rows);

// One for each common value of each column that has a few.
Slices column_slices(const Source& source);

// Adds it unless one that is there holds nearly the same rows. Returns whether it did.
bool add_slice(const Source& source, factors::RowFilter filter, Slices& slices);

RowLayout layout_of(const Source& source, const Slices& slices);

// {"queue": "billing"}, or {"topic": "invoice, charged"}.
Tags slice_tags(const factors::RowFilter& filter);
// "rows whose queue is billing".
std::string slice_phrase(const factors::RowFilter& filter);

}  // namespace evenhand::discover
