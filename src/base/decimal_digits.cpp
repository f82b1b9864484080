#include "base/decimal_digits.hpp"

#include <array>
#include <bit>
#include <cstdint>

namespace evenhand {
namespace {

constexpr int least_power = -300;
constexpr int power_step = 8;
// The first 64 bits, rounded, of 1e-300, 1e-292 and so on.
constexpr std::array<std::uint64_t, 79> powers_of_ten = {
    0xAB70FE17C79AC6CA, 0xFF77B1FCBEBCDC4F, 0xBE5691EF416BD60C, 0x8DD01FAD907FFC3C, 0xD3515C2831559A83,
    0x9D71AC8FADA6C9B5, 0xEA9C227723EE8BCB, 0xAECC49914078536D, 0x823C12795DB6CE57, 0xC21094364DFB5637,
    0x9096EA6F3848984F, 0xD77485CB25823AC7, 0xA086CFCD97BF97F4, 0xEF340A98172AACE5, 0xB23867FB2A35B28E,
    0x84C8D4DFD2C63F3B, 0xC5DD44271AD3CDBA, 0x936B9FCEBB25C996, 0xDBAC6C247D62A584, 0xA3AB66580D5FDAF6,
    0xF3E2F893DEC3F126, 0xB5B5ADA8AAFF80B8, 0x87625F056C7C4A8B, 0xC9BCFF6034C13053, 0x964E858C91BA2655,
    0xDFF9772470297EBD, 0xA6DFBD9FB8E5B88F, 0xF8A95FCF88747D94, 0xB94470938FA89BCF, 0x8A08F0F8BF0F156B,
    0xCDB02555653131B6, 0x993FE2C6D07B7FAC, 0xE45C10C42A2B3B06, 0xAA242499697392D3, 0xFD87B5F28300CA0E,
    0xBCE5086492111AEB, 0x8CBCCC096F5088CC, 0xD1B71758E219652C, 0x9C40000000000000, 0xE8D4A51000000000,
    0xAD78EBC5AC620000, 0x813F3978F8940984, 0xC097CE7BC90715B3, 0x8F7E32CE7BEA5C70, 0xD5D238A4ABE98068,
    0x9F4F2726179A2245, 0xED63A231D4C4FB27, 0xB0DE65388CC8ADA8, 0x83C7088E1AAB65DB, 0xC45D1DF942711D9A,
    0x924D692CA61BE758, 0xDA01EE641A708DEA, 0xA26DA3999AEF774A, 0xF209787BB47D6B85, 0xB454E4A179DD1877,
    0x865B86925B9BC5C2, 0xC83553C5C8965D3D, 0x952AB45CFA97A0B3, 0xDE469FBD99A05FE3, 0xA59BC234DB398C25,
    0xF6C69A72A3989F5C, 0xB7DCBF5354E9BECE, 0x88FCF317F22241E2, 0xCC20CE9BD35C78A5, 0x98165AF37B2153DF,
    0xE2A0B5DC971F303A, 0xA8D9D1535CE3B396, 0xFB9B7CD9A4A7443C, 0xBB764C4CA7A44410, 0x8BAB8EEFB6409C1A,
    0xD01FEF10A657842C, 0x9B10A4E5E9913129, 0xE7109BFBA19C0C9D, 0xAC2820D9623BF429, 0x80444B5E7AA7CF85,
    0xBF21E44003ACDD2D, 0x8E679C2F5E44FF8F, 0xD433179D9C8CB841, 0x9E19DB92B4E31BA9};

std::uint64_t rounded_high_half(std::uint64_t a, std::uint64_t b) {
  return static_cast<std::uint64_t>((__uint128_t{a} * b + (std::uint64_t{1} << 63U)) >> 64U);
}

// A number, and the ends of the range that reads back as it, all multiplied by 10^power and in fixed point.
struct ScaledRange {
  std::uint64_t low;
  std::uint64_t value;
  std::uint64_t high;
  int fraction_bits;
  int power;
};

ScaledRange scaled_range(double number) {
  const auto bits = std::bit_cast<std::uint64_t>(number);
  constexpr std::uint64_t implicit_bit = std::uint64_t{1} << 52U;
  const auto biased = static_cast<int>(bits >> 52U);
  // In quarters of the last place. Below a power of two, the next number is half as far away.
  const std::uint64_t quarters = 4 * (bits % implicit_bit + (biased > 0 ? implicit_bit : 0));
  const std::uint64_t low = quarters - (bits % implicit_bit == 0 && biased > 1 ? 1 : 2);
  const std::uint64_t high = quarters + 2;
  const int shift = std::countl_zero(high);
  const int exponent = (biased > 0 ? biased : 1) - 1077 - shift;

  // The first power in the table that leaves at most 60 bits of fraction. 78913 / 2^18 is log10(2).
  const int bits_lacking = -61 - exponent;
  const int least = bits_lacking * 78913 / (1 << 18) + (bits_lacking > 0 ? 1 : 0);
  const int index = (least - least_power + power_step - 1) / power_step;
  const int power = least_power + index * power_step;
  // 1741647 / 2^19 is log2(10).
  const int power_exponent = ((power * 1741647) >> 19) - 63;
  const auto scaled = [&](std::uint64_t each) { return rounded_high_half(each << shift, powers_of_ten.at(index)); };
  // Each product may be out by one, so the range is narrowed by that.
  return {scaled(low) + 1, scaled(quarters), scaled(high) - 1, -(exponent + power_exponent + 64), power};
}

}  // namespace

DecimalDigits decimal_digits(double value) {
  const ScaledRange range = scaled_range(value);
  const std::uint64_t one = std::uint64_t{1} << range.fraction_bits;
  // The range's upper end is cut to as few digits as keep it in the range. `dropped` is what that takes off, and `unit`
  // is what the last digit counts.
  std::uint64_t width = range.high - range.low;
  std::uint64_t above_value = range.high - range.value;
  std::uint64_t digits = range.high / one;
  std::uint64_t dropped = range.high % one;
  std::uint64_t unit = one;
  int exponent = -range.power;
  while (digits >= 10 && dropped + digits % 10 * unit <= width) {
    dropped += digits % 10 * unit;
    digits /= 10;
    unit *= 10;
    ++exponent;
  }
  while (dropped > width) {
    digits = digits * 10 + dropped * 10 / one;
    dropped = dropped * 10 % one;
    width *= 10;
    above_value *= 10;
    --exponent;
  }
  // The last digit goes down while that comes nearer to the value.
  while (dropped < above_value && width - dropped >= unit &&
         (dropped + unit < above_value || above_value - dropped > dropped + unit - above_value)) {
    --digits;
    dropped += unit;
  }
  return {std::to_string(digits), exponent};
}

}  // namespace evenhand
