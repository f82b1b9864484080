#include "ask/batch_records.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

// The id has a file of its own, so that a power cut while it is written cannot damage the record.
std::filesystem::path id_file_of(std::filesystem::path record) { return record.replace_extension(".id"); }

void flush_to_disk(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  // Some file systems cannot flush a folder.
  const int error = descriptor < 0 || (fsync(descriptor) != 0 && errno != EINVAL) ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  if (error != 0) throw_write_error(path, error);
}

// As far up as the store, since the folders between may be new.
void write_durably(const std::filesystem::path& file, const std::string& content) {
  write_file(file, content);
  std::filesystem::path path = std::filesystem::absolute(file);
  for (int level = 0; level < 4; ++level, path = path.parent_path()) flush_to_disk(path);
}

BatchRecord record_in(const std::filesystem::path& file, const std::string& text) {
  try {
    const Json json = try_parse_json(text).value_or(Json());
    return {.order = {.label = file.stem().string(),
                      .route = json.at("route"),
                      .file = json.at("file"),
                      .requests = json.at("cache_keys").size(),
                      .created = json.at("created")},
            .cache_keys = json.at("cache_keys").get<std::vector<std::string>>(),
            .notes = json.at("notes").get<std::map<std::string, std::string>>(),
            .bytes = json.at("bytes"),
            .most_cost = json.at("most_cost")};
  } catch (const Json::exception&) {
    throw InputError(
        "{}: this record of a batch is damaged. Deleting it has its requests asked, and perhaps paid for, again.",
        file.string());
  }
}

}  // namespace

BatchRecords::BatchRecords(const std::filesystem::path& store, const std::string& model_identity)
    : folder_(store / "batches" / fingerprint({model_identity})),
      lock_file_(store / "locks" / fingerprint({"batches", model_identity})) {}

std::filesystem::path BatchRecords::file_of(const BatchRecord& record) const {
  return folder_ / (record.order.label + ".json");
}

std::vector<std::filesystem::path> BatchRecords::files() const {
  std::vector<std::filesystem::path> found;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
    if (entry.path().extension() == ".json") found.push_back(entry.path());
  }
  if (error && error != std::errc::no_such_file_or_directory)
    throw InputError("{}: cannot read it ({})", folder_.string(), error.message());
  std::ranges::sort(found);
  return found;
}

bool BatchRecords::is_empty() const { return files().empty(); }

std::vector<BatchRecord> BatchRecords::read() const {
  std::vector<BatchRecord> records;
  for (const std::filesystem::path& file : files()) {
    const std::string text = read_file(file);
    // The power failed before it was on the disk, and so before anything was sent.
    if (text.empty()) continue;
    BatchRecord& record = records.emplace_back(record_in(file, text));
    if (std::filesystem::exists(id_file_of(file))) record.id = std::string(trim(read_file(id_file_of(file))));
  }
  return records;
}

void BatchRecords::add(const BatchRecord& record) const {
  const BatchOrder& order = record.order;
  write_durably(file_of(record), dump({{"route", order.route},
                                       {"file", order.file},
                                       {"created", order.created},
                                       {"bytes", record.bytes},
                                       {"most_cost", record.most_cost},
                                       {"cache_keys", record.cache_keys},
                                       {"notes", record.notes}}));
}

void BatchRecords::add_id(const BatchRecord& record) const {
  write_durably(id_file_of(file_of(record)), record.id + "\n");
}

void BatchRecords::remove(const BatchRecord& record) const {
  for (const std::filesystem::path& file : {file_of(record), id_file_of(file_of(record))}) {
    std::error_code error;
    std::filesystem::remove(file, error);
    if (error) throw_write_error(file, error.value());
  }
}

}  // namespace evenhand
