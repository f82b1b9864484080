#include "judges/local/shipped_weights.hpp"

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"

namespace evenhand::local_judging {

std::filesystem::path shipped_weights(const Context& context, const std::string& listing) {
  const Json listed = parse_json(asset("judges/" + listing), listing);
  const std::filesystem::path file = context.options().modules / string_at(listed, "file");
  if (!std::filesystem::is_regular_file(file))
    throw InputError("{} is missing. Build or install Evenhand again.", file.string());
  if (sha256(read_file(file)) != string_at(listed, "sha256"))
    throw InputError("{} is damaged or from another release. Build or install Evenhand again.", file.string());
  return file;
}

}  // namespace evenhand::local_judging
