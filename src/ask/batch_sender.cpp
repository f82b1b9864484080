#include "ask/batch_sender.hpp"

#include <algorithm>
#include <random>
#include <unordered_set>
#include <utility>

#include "ask/retry.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

constexpr std::size_t most_uncertain_sends = 5;
constexpr int most_downloads = 3;

std::int64_t seconds_since_1970() {
  return std::chrono::duration_cast<std::chrono::seconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

// How long a batch whose id never arrived may take to show in the vendor's list: longer for each megabyte.
AskClock::Duration time_to_appear(const BatchRecord& record) {
  constexpr std::int64_t long_ago = 3600;
  if (seconds_since_1970() - record.order.created > long_ago) return {};
  return std::chrono::seconds(10 + record.bytes / 1'000'000);
}

}  // namespace

BatchOrder new_batch_order() {
  std::random_device device;
  return {.label = fmt::format("{:08x}{:08x}", device(), device()), .created = seconds_since_1970()};
}

BatchSender::BatchSender(const Context& context, AskClock& clock, std::string model, BatchApi& api,
                         const BatchRecords& records)
    : context_(&context),
      clock_(&clock),
      model_(std::move(model)),
      api_(&api),
      records_(&records),
      jitter_(static_cast<std::uint64_t>(clock.now().time_since_epoch().count())) {}

void BatchSender::pause(AskClock::Duration time) const {
  for (const AskClock::Time end = clock_->now() + time; clock_->now() < end;) {
    context_->stop_if_cancelled();
    clock_->sleep_until(std::min(end, clock_->now() + std::chrono::milliseconds(100)));
  }
}

void BatchSender::with_retries(const std::function<void()>& call) {
  for (Retries retries;;) {
    try {
      call();
      return;
    } catch (const BatchError& error) {
      // The address has answered before, so a network that is down, as after a laptop's sleep, gets its full tries.
      const auto delay = retries.after(error.fault(), 1, jitter_);
      if (!delay || *delay > std::chrono::minutes(10)) throw;
      pause(*delay);
    }
  }
}

void BatchSender::about(const BatchRecord& record, const std::function<void()>& call) {
  try {
    with_retries(call);
  } catch (const BatchError& error) {
    throw Stopped(
        "{}: {}. Nothing is sent twice. If the vendor does not have the batch, delete {} to ask its requests again",
        record.id.empty() ? "cannot learn whether the vendor accepted a batch" : "cannot fetch the batch " + record.id,
        error.what(), records_->file_of(record).string());
  }
}

BatchSender::Sent BatchSender::create(BatchRecord& record, std::span<const std::string> lines, bool can_wait) {
  record.order.created = seconds_since_1970();
  records_->add(record);
  try {
    record.id = api_->create(record.order, lines);
  } catch (const BatchError& error) {
    if (error.cause == BatchError::Cause::unknown) {
      if (++uncertain_sends_ >= most_uncertain_sends) throw Stopped("cannot create a batch: {}", error.what());
      context_->warn(fmt::format("{}: a batch got no clear answer: {}", model_, error.what()));
      return Sent::uncertain;
    }
    records_->remove(record);
    if (can_wait && error.kind == Fault::Kind::rate_limited) return Sent::queue_full;
    throw;
  }
  records_->add_id(record);
  return Sent::accepted;
}

BatchSender::Sent BatchSender::send(BatchRecord& record, std::span<const std::string> lines, bool can_wait) {
  Sent sent = Sent::uncertain;
  try {
    with_retries([&] { record.order.file = api_->upload(lines); });
    with_retries([&] { sent = create(record, lines, can_wait); });
  } catch (const BatchError& error) {
    if (error.cause == BatchError::Cause::too_large && lines.size() > 1) return Sent::too_large;
    if (error.kind == Fault::Kind::misnamed)
      throw InputError("{}: its service has no batch API for it. Leave out --batch. {}", model_, error.what());
    throw Stopped("cannot create a batch: {}", error.what());
  }
  return sent;
}

BatchSender::Found BatchSender::find(BatchRecord& record, const std::set<std::string>& other_ids) {
  const AskClock::Time now = clock_->now();
  BatchSearch search;
  about(record, [&] { search = api_->find(record.order, other_ids); });
  if (!search.id.empty()) {
    record.id = search.id;
    records_->add_id(record);
    return Found::yes;
  }
  const auto [missed, is_first] = missed_since_.try_emplace(record.order.label, now);
  if (!search.is_uncertain && now - missed->second >= time_to_appear(record)) {
    records_->remove(record);
    return Found::never_sent;
  }
  if (is_first) {
    context_->say(fmt::format("{}: waiting to learn whether the vendor accepted a batch of {}.", model_,
                              counted(record.cache_keys.size(), "request")));
  }
  return Found::not_yet;
}

BatchStatus BatchSender::status(const BatchRecord& record) {
  BatchStatus status;
  about(record, [&] { status = api_->status(record.id); });
  return status;
}

std::map<std::string, HttpResponse> BatchSender::results(const BatchRecord& record, const BatchStatus& status) {
  const std::unordered_set<std::string_view> own(record.cache_keys.begin(), record.cache_keys.end());
  const std::string prefix = record.request_id("");
  std::map<std::string, HttpResponse> results;
  std::size_t unread = 0;
  const auto take = [&](const std::string& id, const HttpResponse& response) {
    const std::string cache_key = id.starts_with(prefix) ? id.substr(prefix.size()) : "";
    if (!own.contains(cache_key)) {
      ++unread;
    } else if (HttpResponse& kept = results[cache_key]; kept.status != 200) {
      kept = response;
    }
  };
  std::size_t answered = 0;
  // What is paid for is not given up after one download that may have been cut.
  for (int download = 1; download <= most_downloads; ++download) {
    about(record, [&] {
      unread = 0;
      const std::size_t malformed = api_->each_result(status, take);
      unread += malformed;
    });
    answered = std::ranges::count_if(results, [](const auto& result) { return result.second.status == 200; });
    if (answered >= status.answered && unread == 0) return results;
    if (download < most_downloads) pause(std::chrono::milliseconds(250 * download));
  }
  if (results.empty()) {
    throw Stopped(
        "none of the results of the batch {} can be read. If that stays so, delete {} to ask its requests again",
        record.id, records_->file_of(record).string());
  }
  context_->warn(
      fmt::format("{}: the batch {} has {} missing or unreadable.", model_, printable(record.id),
                  counted(std::max(unread, status.answered - std::min(status.answered, answered)), "result")));
  return results;
}

}  // namespace evenhand
