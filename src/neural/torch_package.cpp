#include "neural/torch_package.hpp"

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

// From the line `__version__ = '2.14.1+cu130'` of version.py. What follows the plus sign names the devices that it was
// built for, which leave the C++ interface as it is.
std::string torch_version_in(std::string_view source) {
  constexpr std::string_view assignment = "\n__version__ = ";
  const std::size_t place = source.find(assignment);
  if (place == std::string_view::npos || place + assignment.size() >= source.size()) return "unknown";
  const std::string_view quoted = source.substr(place + assignment.size() + 1);
  return std::string(quoted.substr(0, quoted.find_first_of("+'\"\n")));
}

}  // namespace

std::optional<std::filesystem::path> packaged_libtorch(const Context& context) {
  const std::filesystem::path& modules = context.options().modules;
  // Only the wheel has this file.
  const std::filesystem::path requirement = modules / "torch-version";
  if (modules.empty() || !std::filesystem::exists(requirement)) return std::nullopt;
  const std::string wanted(trim(read_file(requirement)));

  // The modules are in site-packages/evenhand/lib/evenhand.
  const std::filesystem::path package =
      context.environment("EVENHAND_TORCH").value_or((modules / "../../../torch").lexically_normal());
  std::filesystem::path library = package / "lib" / "libtorch.so";
  const bool is_installed = std::filesystem::exists(library) && std::filesystem::exists(package / "version.py");
  // libtorch's classes change their layout between releases, so another one could crash or compute nonsense.
  const std::string found = is_installed ? torch_version_in("\n" + read_file(package / "version.py")) : "";
  if (found == wanted) return library;
  throw InputError(
      "hf: models and local judges need PyTorch {}, and {}. In the Python environment that holds Evenhand, run: "
      "pip install \"evenhand[local]\"",
      wanted, is_installed ? fmt::format("{} is version {}", package.string(), found) : "it is not installed");
}

}  // namespace evenhand
