#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "domain/run.hpp"
#include "store/store.hpp"

namespace evenhand {

struct Merged {
  // In the order of the audit's models. One that lacks a shard is unfinished.
  std::vector<Run> runs;
  // The names of the audit's models that no shard has begun.
  std::vector<std::string> unbegun;
};

// Caches those of the sources' replies and verdicts that `trust` allows, and puts their shards together as whole runs,
// adding to what an earlier merge left unfinished. Stores that hold no shards have their runs copied. Unless all is
// trusted, the runs are taken as interchange/outside.hpp says. It asks and judges nothing.
// Throws InputError, before it changes anything, if the stores hold shards of different audits.
Merged merge_stores(const Context& context, const std::vector<std::filesystem::path>& sources, Store& store,
                    Store::Trust trust);

}  // namespace evenhand
