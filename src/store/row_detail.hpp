#pragma once

namespace evenhand {

enum class RowDetail {
  whole,
  // Without verdicts, labels and replies, which take most of the time to read. A failed row still has its error.
  outline,
};

}  // namespace evenhand
