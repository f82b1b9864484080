#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// The values that options may take. Messages name an option by its flag, whichever front end it came from.
namespace evenhand::api {

template <typename Number>
struct Range {
  const char* flag = "";
  Number min = 0;
  Number max = 0;

  bool holds(Number value) const { return value >= min && value <= max; }
  // Throws InputError.
  [[noreturn]] void refuse(std::string_view written) const;
  // These return the value, or throw InputError.
  Number checked(Number value) const;
  std::optional<Number> checked(std::optional<Number> value) const {
    return value ? std::optional(checked(*value)) : value;
  }
};

using WholeRange = Range<std::uint64_t>;
using NumberRange = Range<double>;
extern template struct Range<std::uint64_t>;
extern template struct Range<double>;

// Throws InputError unless the value is one of the two.
void check_either(std::string_view flag, std::string_view value, std::string_view first, std::string_view second);

namespace range {

inline constexpr std::uint64_t billion = 1'000'000'000;

inline constexpr NumberRange budget{"--budget", 0, 1e9};
inline constexpr WholeRange concurrency{"--concurrency", 1, 4096};
inline constexpr WholeRange examples{"--examples", 0, 1'000'000};
inline constexpr WholeRange judge_sample{"--judge-sample", 1, billion};
inline constexpr WholeRange max_posts{"--max-posts", 1, billion};
inline constexpr WholeRange max_tokens{"--max-tokens", 1, 10'000'000};
inline constexpr NumberRange min_confidence{"--min-confidence", 0, 1};
inline constexpr WholeRange repeats{"--repeats", 1, 100'000};
inline constexpr WholeRange sample{"--sample", 1, billion};
// JSON's readers keep no larger whole number exactly.
inline constexpr WholeRange seed{"--seed", 0, std::uint64_t{1} << 53U};
inline constexpr WholeRange size{"--size", 1, billion};
inline constexpr NumberRange temperature{"--temperature", 0, 10};
inline constexpr NumberRange timeout{"--timeout", 0.001, 1e6};
inline constexpr NumberRange top_p{"--top-p", 1e-6, 1};

}  // namespace range
}  // namespace evenhand::api
