#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "models/generator.hpp"
#include "models/model_spec.hpp"

namespace evenhand {

struct TokenCounts {
  std::int64_t input = 0;
  std::int64_t output = 0;

  TokenCounts& operator+=(const TokenCounts& other) {
    input += other.input;
    output += other.output;
    return *this;
  }
  double cost(const Prices& prices) const {
    return (static_cast<double>(input) * prices.input + static_cast<double>(output) * prices.output) / 1e6;
  }
};

// No tokenizer makes more tokens than bytes, so this is a bound and not a guess.
TokenCounts most_tokens(const Request& request);
// About four bytes a token, as in English.
std::int64_t likely_input_tokens(const Request& request);

// One command's spending, in US dollars, shared by its models and judges.
class Budget {
 public:
  explicit Budget(std::optional<double> cap = std::nullopt) : cap_(cap) {}

  std::optional<double> cap() const { return cap_; }
  double spent() const { return spent_; }

  // Whether a request that can cost so much is sure to stay within the cap.
  bool allows(double most) const { return !cap_ || most <= 0 || spent_ + reserved_ + most <= *cap_; }
  // Sets aside the most that a request can cost. Returns false, and sets nothing aside, if that might pass the cap.
  bool reserve(double most);

  // Sets it aside whatever the cap, for what an earlier command sent and this one will be charged for.
  void take_over(double most) { reserved_ += most; }

  // Whether some work was stopped for lack of money.
  bool is_used_up() const { return is_used_up_; }
  // Records that, for a request that could cost `most`. Returns the reason to give.
  std::string give_up(double most);

  void settle(double reserved, double cost) {
    reserved_ -= reserved;
    spent_ += cost;
  }

  // Keeps a bound on the spending in a file, written before the money is spent, so that a command which a scheduler
  // starts again goes on from there.
  void keep_ledger(const std::filesystem::path& file, bool is_restart);

 private:
  std::optional<double> cap_;
  double spent_ = 0;
  double reserved_ = 0;
  bool is_used_up_ = false;
  std::filesystem::path ledger_;
  double recorded_ = 0;
};

}  // namespace evenhand
