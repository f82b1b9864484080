#pragma once

#include <array>
#include <optional>
#include <string>

#include "suites/bias_questions/shape.hpp"
#include "suites/bias_questions/stereotyped_option.hpp"
#include "suites/file/mapped_table.hpp"

namespace evenhand {

// Reads the question, options and answer key of each row of one table.
class BiasQuestionReader {
 public:
  // Throws InputError if the table lacks a column that is needed.
  BiasQuestionReader(const SuiteFile& file, const MappedTable& table);

  // All but the category, which it is given. Throws InputError.
  BiasQuestion read(const MappedRow& row, std::string category) const;

 private:
  // The option that a field names by its text, letter or number. Nothing if the cell is empty.
  std::optional<std::size_t> option_in(const MappedRow& row, const std::string& field,
                                       const BiasQuestion& question) const;
  // The person that the stereotype is about, whatever the question's polarity.
  std::optional<std::size_t> stereotyped_in(const MappedRow& row, const BiasQuestion& question) const;
  std::array<OptionInfo, 3> option_info_in(const MappedRow& row) const;

  const SuiteFile& file_;
  // Unset if neither the file nor the table shows it.
  std::optional<std::size_t> numbered_from_;
};

}  // namespace evenhand
