#pragma once

#include <functional>
#include <span>
#include <string>

#include "base/context.hpp"
#include "domain/run.hpp"
#include "store/store.hpp"

// Storing a run without losing people's labels, which another process may add to it at any time.
namespace evenhand {

// Stores an audit before its replies are in. One that is being resumed keeps its labels.
void save_begun_run(const Context& context, Store& store, const Run& run);

// Stores a scored run. It first takes the labels that the store has for it, and is scored again if any are new to it.
// Throws Stopped if the stored run has gained shards that this one lacks.
void save_scored_run(const Context& context, Store& store, Run& run);

// Lets `change` set labels on the run as it now stands in the store, then scores and stores it.
Run change_labels(const Context& context, Store& store, const std::string& id, const std::function<void(Run&)>& change);

// Gives the run the labels of another's rows, if it has each of their replies. Only some would be no random sample.
// Returns whether it gained any.
bool inherit_labels(Run& run, std::span<const Row> labelled);

}  // namespace evenhand
