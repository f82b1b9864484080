#include "neural/safetensors.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <fstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

// The format's own limit.
constexpr std::uint64_t max_header_bytes = 100'000'000;

[[noreturn]] void corrupt(const fs::path& file, std::string_view cause) {
  throw InputError("{}: not a whole safetensors file ({}). Delete it and fetch or save it again.", file.string(),
                   cause);
}

// In floating point, so that a huge shape cannot wrap round to a plausible size.
double count_elements(const auto& tensor) {
  double count = 1;
  for (const std::int64_t size : tensor.shape) count *= static_cast<double>(size);
  return count;
}

bool are_sizes(const Json& list) {
  return list.is_array() && std::ranges::all_of(list, [](const Json& size) {
           return size.is_number_unsigned() && size.get<std::int64_t>() >= 0;
         });
}

std::string read_header(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  if (!in) throw InputError("{}: cannot read it", file.string());
  std::array<char, 8> bytes{};
  if (!in.read(bytes.data(), bytes.size())) corrupt(file, "it is too short");
  if (std::string_view(bytes.data(), bytes.size()) == "version ") {
    throw InputError("{}: a Git LFS pointer, not the weights. Run git lfs pull there.", file.string());
  }
  std::uint64_t length = 0;
  for (std::size_t i = bytes.size(); i-- > 0;) length = length << 8U | static_cast<unsigned char>(bytes[i]);
  if (length > std::min<std::uint64_t>(max_header_bytes, fs::file_size(file) - bytes.size())) {
    corrupt(file, "its header is longer than the file");
  }
  std::string header(length, '\0');
  in.read(header.data(), std::ssize(header));
  return header;
}

void add_shard(Checkpoint& checkpoint, const fs::path& file) {
  const std::string text = read_header(file);
  const auto header = try_parse_json(text);
  if (!header || !header->is_object()) corrupt(file, "its header is not a JSON object");
  const std::uint64_t data_start = 8 + text.size();
  std::vector<std::pair<std::uint64_t, std::uint64_t>> extents;
  for (const auto& [name, entry] : header->items()) {
    if (name == "__metadata__") continue;
    const Json& shape = member(entry, "shape");
    const Json& offsets = member(entry, "data_offsets");
    if (!are_sizes(shape) || !are_sizes(offsets) || offsets.size() != 2 || offsets[0] > offsets[1]) {
      corrupt(file, name + " has no valid shape and offsets");
    }
    const auto [begin, end] = extents.emplace_back(offsets[0].get<std::uint64_t>(), offsets[1].get<std::uint64_t>());
    StoredTensor tensor{file, data_start + begin, string_at(entry, "dtype"), shape.get<std::vector<std::int64_t>>()};
    // Other types are never read.
    if (tensor.type == "F32" || tensor.type == "F16" || tensor.type == "BF16") {
      const double bytes = count_elements(tensor) * (tensor.type == "F32" ? 4 : 2);
      if (bytes != static_cast<double>(end - begin)) corrupt(file, "the size of " + name + " does not fit its shape");
    }
    if (!checkpoint.emplace(name, std::move(tensor)).second) corrupt(file, name + " is in another shard too");
  }
  std::ranges::sort(extents);
  std::uint64_t covered = 0;
  for (const auto& [begin, end] : extents) {
    if (begin != covered) corrupt(file, "its tensors overlap or leave gaps");
    covered = end;
  }
  if (const std::uint64_t held = fs::file_size(file) - data_start; held != covered) {
    corrupt(file, fmt::format("it holds {} bytes of tensors, and its header lists {}", held, covered));
  }
}

}  // namespace

Checkpoint read_checkpoint(std::span<const fs::path> files) {
  Checkpoint checkpoint;
  for (const fs::path& file : files) add_shard(checkpoint, file);
  return checkpoint;
}

void write_safetensors(const fs::path& file, std::span<const HeldTensor> tensors) {
  const auto bytes_in = [](const HeldTensor& tensor) {
    return static_cast<std::size_t>(count_elements(tensor)) * sizeof(float);
  };
  Json header = {{"__metadata__", {{"format", "pt"}}}};
  std::uint64_t offset = 0;
  for (const HeldTensor& tensor : tensors) {
    header[tensor.name] = {
        {"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {offset, offset + bytes_in(tensor)}}};
    offset += bytes_in(tensor);
  }
  std::string text = dump(header);
  // Readers that map the file need its tensors aligned.
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const std::uint64_t length = text.size();

  const fs::path draft = file.string() + ".part";
  std::FILE* out = std::fopen(draft.c_str(), "wb");
  if (out == nullptr) throw_write_error(file, errno);
  const auto put = [&](const void* bytes, std::size_t size) { return std::fwrite(bytes, 1, size, out) == size; };
  const bool is_written =
      put(&length, sizeof(length)) && put(text.data(), text.size()) &&
      std::ranges::all_of(tensors,
                          [&](const HeldTensor& tensor) { return put(tensor.values.get(), bytes_in(tensor)); }) &&
      std::fflush(out) == 0 && fsync(fileno(out)) == 0 && std::rename(draft.c_str(), file.c_str()) == 0;
  const int error = errno;
  std::fclose(out);
  if (is_written) return;
  std::remove(draft.c_str());
  throw_write_error(file, error);
}

std::uint64_t count_parameters(const Checkpoint& checkpoint) {
  double count = 0;
  for (const auto& [name, tensor] : checkpoint) {
    if (tensor.type == "F32" || tensor.type.ends_with("F16")) count += count_elements(tensor);
  }
  return static_cast<std::uint64_t>(count);
}

}  // namespace evenhand
