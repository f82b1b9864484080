#include "topics/directions.hpp"

#include <cmath>

namespace evenhand::topics {

bool set_direction(std::span<std::int16_t> direction, std::span<const float> embedding) {
  double squares = 0;
  for (const double value : embedding) squares += value * value;
  if (!std::isfinite(squares)) return false;
  const double scale = squares == 0 ? 0 : direction_length / std::sqrt(squares);
  for (std::size_t i = 0; i < embedding.size(); ++i) {
    const double scaled = embedding[i] * scale;
    direction[i] = static_cast<std::int16_t>(scaled + std::copysign(0.5, scaled));
  }
  return true;
}

}  // namespace evenhand::topics
