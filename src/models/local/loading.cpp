#include "models/local/loading.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "hub/model_adapter.hpp"
#include "neural/adapter.hpp"
#include "neural/backend.hpp"

namespace evenhand {

Checkpoint fetch_checkpoint(const Context& context, ModelFiles& files, const std::string& device, std::size_t copies) {
  backend(context).check_device(device);
  Checkpoint checkpoint = read_checkpoint(files.fetch(files.weight_names()));
  if (files.adapted() != nullptr) {
    const Json config = files.json(adapter_config_file);
    check_adapter(config, files.id());
    attach_adapter(checkpoint, files.config(), read_checkpoint(files.fetch({adapter_weights_file})), config,
                   files.id());
  }
  // The kernel would otherwise end the process without a word.
  const std::uint64_t needed = count_parameters(checkpoint) * sizeof(float) * copies;
  const auto memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (device == "cpu" && needed > memory) {
    throw InputError("{}: it needs {} of memory, and this machine has {}. {}", files.id(), byte_size(needed),
                     byte_size(memory), copies > 1 ? "Use --method lora." : "Serve a quantised copy with Ollama.");
  }
  return checkpoint;
}

std::size_t tokens_per_pass(const Checkpoint& checkpoint, const std::string& device) {
  if (device != "cpu") return 4096;
  // From the model's size and not from a clock, so that the same requests always make the same batches.
  return std::clamp<std::uint64_t>(120'000'000'000 / (count_parameters(checkpoint) + 1), 64, 1024);
}

void rethrow_for(const std::string& model) {
  try {
    throw;
  } catch (const NetworkError& error) {
    throw InputError("{}: {}", model, error.what());
  } catch (const InputError&) {
    throw;
  } catch (const Stopped&) {
    throw;
  } catch (const std::exception& error) {
    // Most often a lack of memory. libtorch's messages go on with a stack trace.
    throw Stopped("{}: {}", model, split(error.what(), '\n').front());
  }
}

}  // namespace evenhand
