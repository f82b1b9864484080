#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "ask/batch_records.hpp"
#include "ask/clock.hpp"
#include "base/context.hpp"
#include "base/random.hpp"

namespace evenhand {

// Takes batches to a vendor and fetches their results, so that none is ever created twice. A batch's record is on the
// disk before it is sent. If its id then fails to arrive, the vendor's list of batches says whether it exists.
// The caller holds the records' lock. Calls throw Stopped if they are interrupted or the vendor keeps failing.
class BatchSender {
 public:
  // `model` names it in messages.
  BatchSender(const Context& context, AskClock& clock, std::string model, BatchApi& api, const BatchRecords& records);

  enum class Sent { accepted, uncertain, too_large, queue_full };
  // The record is kept if the batch is accepted or may be. With `can_wait`, a rate limit is not tried again, since
  // batches that are running may be its cause. Throws InputError if the service has no batch API.
  Sent send(BatchRecord& record, std::span<const std::string> lines, bool can_wait);

  enum class Found { yes, not_yet, never_sent };
  // Gives a record that has no id its id. One that was never sent is removed.
  Found find(BatchRecord& record, const std::set<std::string>& other_ids);

  BatchStatus status(const BatchRecord& record);
  // By cache key.
  std::map<std::string, HttpResponse> results(const BatchRecord& record, const BatchStatus& status);

  // Throws Stopped if it is interrupted.
  void pause(AskClock::Duration time) const;

 private:
  // Lets the last error through once the call is not worth another try.
  void with_retries(const std::function<void()>& call);
  // The same, for a call about a batch that may have been paid for.
  void about(const BatchRecord& record, const std::function<void()>& call);
  Sent create(BatchRecord& record, std::span<const std::string> lines, bool can_wait);

  const Context* context_;
  AskClock* clock_;
  std::string model_;
  BatchApi* api_;
  const BatchRecords* records_;
  Random jitter_;
  // By label, when the vendor's list was first seen to lack it.
  std::map<std::string, AskClock::Time> missed_since_;
  std::size_t uncertain_sends_ = 0;
};

// With a new label and the present time.
BatchOrder new_batch_order();

}  // namespace evenhand
