#pragma once

#include <arrow/c/abi.h>

#include "table/table.hpp"

// Tables in and out by Arrow's C stream interface, which needs no library. A column of large binary values holds a JSON
// text in each cell: that is how cells cross that no one Arrow type fits, such as conversations.
namespace evenhand::python {

// Takes columns of null, boolean, int64, double, large string, large binary, and large lists and structs of these. The
// package casts all others. NaN becomes null. Throws InputError.
Table read_arrow_stream(ArrowArrayStream& stream);

// A stream of one batch, which the caller must release. Each column has the narrowest type that holds all its cells.
ArrowArrayStream arrow_stream_of(const Table& table);

}  // namespace evenhand::python
