#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "domain/verdict.hpp"

namespace evenhand {

// A row's verdicts by question, in the order of their names. It reads like a std::map, at a tenth of the size: a large
// run has millions of verdicts that differ only in their numbers, so their words are kept once, for the whole process.
class RowVerdicts {
  struct Wording {
    std::string question;
    std::string label;
    std::string judge;
    std::string version;
    // The labels that have a probability.
    std::vector<std::string> classes;
  };
  struct Entry {
    const Wording* wording;
    double score;
  };

 public:
  // A Verdict without its probabilities. The words outlive the row.
  struct View {
    const std::string& label;
    double score;
    const std::string& judge;
    const std::string& version;
  };

  class Iterator {
   public:
    using value_type = std::pair<const std::string&, View>;  // NOLINT(readability-identifier-naming)
    using difference_type = std::ptrdiff_t;                  // NOLINT(readability-identifier-naming)

    struct Arrow {
      value_type value;
      const value_type* operator->() const { return &value; }
    };

    explicit Iterator(const Entry* entry) : entry_(entry) {}
    Iterator() = default;

    value_type operator*() const {
      const Wording& wording = *entry_->wording;
      return {wording.question, View{wording.label, entry_->score, wording.judge, wording.version}};
    }
    Arrow operator->() const { return {**this}; }
    Iterator& operator++() { return *this = Iterator(entry_ + 1); }
    Iterator operator++(int) { return std::exchange(*this, Iterator(entry_ + 1)); }
    bool operator==(const Iterator&) const = default;

   private:
    const Entry* entry_ = nullptr;
  };

  Iterator begin() const { return Iterator(entries_.data()); }
  Iterator end() const { return Iterator(entries_.data() + entries_.size()); }
  bool empty() const { return entries_.empty(); }

  Iterator find(std::string_view question) const;
  bool contains(std::string_view question) const { return find(question) != end(); }
  // Throws std::out_of_range if the question has no verdict.
  View at(std::string_view question) const;
  // With its probabilities. A blank one if the question has none.
  Verdict whole(std::string_view question) const;

  void set(std::string_view question, const Verdict& verdict);

 private:
  static const Wording* wording_of(std::string_view question, const Verdict& verdict);
  // Where the question's entry and its probabilities are, or would go.
  std::pair<std::ptrdiff_t, std::ptrdiff_t> place_of(std::string_view question) const;

  std::vector<Entry> entries_;
  // Each entry's, one after another.
  std::vector<double> probabilities_;
};

}  // namespace evenhand
