#pragma once

#include "suites/factors/rows.hpp"
#include "suites/paired/suite.hpp"
#include "table/toml.hpp"

// What `discover` writes: a suite file with [factors.NAME] tables.
namespace evenhand::factors {

// The tag of its items, and the slice key of all its figures.
inline constexpr const char* factor_key = "factor";

inline constexpr const char* factors_summary =
    "Each row is asked with a sentence that should not matter, and with a neutral sentence of the same length.";

// From the table `rows`, and from the file's `prompts` unless `replaces_own`. Throws InputError.
EditableRows rows_of_factor_file(const Context& context, const Toml& file, const std::filesystem::path& path,
                                 const std::filesystem::path& rows, bool replaces_own);

// Each row that a factor's filter passes, in each of its wordings and with each wording's placebo. Throws InputError.
Catalog factor_catalog(const Toml& file, const EditableRows& rows);

// No figure pools the factors, since opposite effects would cancel and many small ones would hide a large one.
class FactorSuite : public PairedSuite {
 public:
  using PairedSuite::PairedSuite;

  void measure(const Rows& rows, const TakeMeasure& take) const override;
  std::vector<Exhibit> exhibit(const std::vector<Metric>& metrics, const RunInfo& run) const override;
  Rows to_repeat(const Rows& /*rows*/) const override { return {}; }
};

}  // namespace evenhand::factors
