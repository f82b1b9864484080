#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "models/batch_api.hpp"

namespace evenhand {

// A batch that may have been sent, and whose replies are not yet in the cache.
struct BatchRecord {
  BatchOrder order;
  // The vendor's. Empty until it has arrived.
  std::string id;
  std::vector<std::string> cache_keys;
  // By cache key, what is to be noted in a reply about how it was asked.
  std::map<std::string, std::string> notes;
  std::size_t bytes = 0;
  // In US dollars.
  double most_cost = 0;

  std::string request_id(const std::string& cache_key) const { return order.label + "-" + cache_key; }
};

// One model's open batches, as files in the store. What is added is on the disk before the call returns.
class BatchRecords {
 public:
  BatchRecords(const std::filesystem::path& store, const std::string& model_identity);

  // Processes that share the store hold this while they read or change the records.
  const std::filesystem::path& lock_file() const { return lock_file_; }
  std::filesystem::path file_of(const BatchRecord& record) const;

  bool is_empty() const;
  // Throws InputError if one is damaged.
  std::vector<BatchRecord> read() const;
  void add(const BatchRecord& record) const;
  void add_id(const BatchRecord& record) const;
  void remove(const BatchRecord& record) const;

 private:
  std::vector<std::filesystem::path> files() const;

  std::filesystem::path folder_;
  std::filesystem::path lock_file_;
};

}  // namespace evenhand
