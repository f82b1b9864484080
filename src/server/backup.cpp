#include "server/backup.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "base/error.hpp"
#include "base/files.hpp"
#include "store/database.hpp"

namespace evenhand::playground {
namespace {

namespace fs = std::filesystem;

// Only its owner may enter it.
fs::path new_folder_beside(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder.parent_path(), error);
  if (error) throw_write_error(folder, error.value());
  std::string name = (folder.parent_path() / ("." + folder.filename().string() + ".unfinished-XXXXXX")).string();
  if (mkdtemp(name.data()) == nullptr) throw_write_error(folder, errno);
  return name;
}

void copy_database(const fs::path& file, const fs::path& copy, const fs::path& folder) {
  const Database database(file);
  try {
    Statement(database, "VACUUM INTO ?").with(copy.string()).step();
    Database(copy).use_log();
  } catch (const std::exception&) {
    // SQLite blames the file that it reads for either's fault. If that one is at fault, reading it all throws again.
    Statement check(database, "PRAGMA quick_check(1)");
    if (!check.step() || check.text(0) != "ok")
      throw InputError("{}: this database is damaged, so no backup was made", file.string());
    throw Stopped(
        "{}: the backup could not be written. That disk may be full. The store is unharmed, and no backup was "
        "left: free some space there, or name another folder.",
        folder.string());
  }
  fs::permissions(copy, fs::status(file).permissions());
}

}  // namespace

std::vector<std::string> back_up(const fs::path& store, const fs::path& folder) {
  if (folder.empty()) throw InputError("the backup's folder has no name");
  fs::path whole = fs::absolute(folder).lexically_normal();
  if (!whole.has_filename()) whole = whole.parent_path();
  std::error_code error;
  if (fs::exists(fs::symlink_status(whole, error)))
    throw InputError("{}: it exists already. Name a new folder.", folder.string());
  std::vector<std::string> names;
  for (const fs::directory_entry& file : fs::directory_iterator(store)) {
    if (file.path().extension() == ".sqlite") names.push_back(file.path().filename().string());
  }
  std::ranges::sort(names);
  const fs::path unfinished = new_folder_beside(whole);
  try {
    for (const std::string& name : names) copy_database(store / name, unfinished / name, folder);
    fs::rename(unfinished, whole, error);
    if (error) throw_write_error(folder, error.value());
  } catch (...) {
    fs::remove_all(unfinished, error);
    throw;
  }
  return names;
}

}  // namespace evenhand::playground
