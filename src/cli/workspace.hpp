#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/config.hpp"
#include "judges/panel.hpp"
#include "run/selection.hpp"
#include "table/fields.hpp"

namespace evenhand {

// What the flags that commands share add up to. Each setting is taken from its flag, else the environment, else
// evenhand.toml.
class Workspace {
 public:
  explicit Workspace(const Arguments& arguments);

  const Config& config() const { return config_; }
  Store& store() { return store_; }
  Budget& budget() { return budget_; }
  DataFolder data() const;
  // `earlier` names the judges to keep where no flag names another.
  Panel panel(const RunInfo* earlier = nullptr);
  SelectionOptions selection_options() const;
  FieldMap field_map() const;

 private:
  const Arguments* arguments_;
  Config config_;
  Store store_;
  Budget budget_;
};

// --judge, --budget and --device.
void add_judge_options(Command& command);
// --judge-sample.
void add_judge_sample_option(Command& command);
// --data.
void add_data_option(Command& command);
// --seed, --prompts, --posts and --data.
void add_item_options(Command& command);
// --map.
void add_map_option(Command& command);

}  // namespace evenhand
