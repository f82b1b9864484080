#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace evenhand {

// A piece of work whose size is known.
struct ProgressStart {
  enum class Unit { items, bytes };

  std::string label;
  std::uint64_t total = 0;
  Unit unit = Unit::items;
};

// Follows one piece of work, which ends when this is destroyed.
class ProgressListener {
 public:
  virtual ~ProgressListener() = default;
  virtual void advance(std::uint64_t count) = 0;
};

// Where a front end takes what the library has to tell its user. Any thread may call it. The texts may hold a user's or
// a model's words, which the sink must make safe for where it shows them.
class EventSink {
 public:
  virtual ~EventSink() = default;
  virtual void notice(std::string_view line) = 0;
  virtual void warning(std::string_view line) = 0;
  // May return null, to ignore the work.
  virtual std::unique_ptr<ProgressListener> begin(const ProgressStart& work) = 0;
};

}  // namespace evenhand
