#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/context.hpp"
#include "domain/run.hpp"
#include "store/store.hpp"
#include "table/table.hpp"

namespace evenhand {

// Writes a table with a row for each reply. Its last column holds all else that is needed to read the run back.
void write_run(const Context& context, const Run& run, const std::filesystem::path& path);

// The same table without that last column.
Table replies_table(const Context& context, const Run& run);

// What `name` means: a run's id, the latest run of that name, or a file from `export`. Throws InputError.
Run find_run(const Context& context, const Store& store, const std::string& name);

// The id of the stored run that `name` means. Nothing if it means a file. Throws InputError if it means neither.
std::optional<std::string> stored_run_named(const Context& context, const Store& store, const std::string& name);

// The id of the run that `name` means. A file joins the store as interchange/outside.hpp says.
std::string bring_into_store(const Context& context, Store& store, const std::string& name);

// A stored run. One that was killed is scored on the replies that it had got.
Run open_run(const Store& store, const std::string& id);

}  // namespace evenhand
