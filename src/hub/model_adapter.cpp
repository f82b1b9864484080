#include "hub/model_adapter.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/hash.hpp"

namespace evenhand {
namespace {

class ModelAdapter final : public ModelFiles {
 public:
  ModelAdapter(std::unique_ptr<ModelFiles> adapter, std::unique_ptr<ModelFiles> base)
      : adapter_(std::move(adapter)), base_(std::move(base)) {
    if (!adapter_->has(adapter_weights_file)) {
      throw InputError("{}: found {} but no {}. Other formats can hold code and are never read.", adapter_->id(),
                       adapter_config_file, adapter_weights_file);
    }
  }

  const std::string& id() const override { return adapter_->id(); }
  std::string version() override { return fingerprint({adapter_->version(), base_->version()}); }
  bool is_folder() const override { return base_->is_folder(); }
  ModelFiles* adapted() override { return base_.get(); }

  bool has(const std::string& name) override { return is_own(name) || base_->has(name); }

  std::uint64_t bytes_to_fetch(const std::string& name) override {
    return (is_own(name) ? adapter_ : base_)->bytes_to_fetch(name);
  }

  std::vector<std::filesystem::path> fetch(const std::vector<std::string>& names) override {
    // Together, so that the size of a download is announced once.
    if (std::ranges::none_of(names, [&](const std::string& name) { return is_own(name); })) return base_->fetch(names);
    std::vector<std::filesystem::path> paths;
    paths.reserve(names.size());
    for (const std::string& name : names) paths.push_back((is_own(name) ? adapter_ : base_)->fetch({name}).front());
    return paths;
  }

 private:
  bool is_own(const std::string& name) {
    return name != "config.json" && !name.starts_with("model") && adapter_->has(name);
  }

  std::unique_ptr<ModelFiles> adapter_;
  std::unique_ptr<ModelFiles> base_;
};

}  // namespace

std::unique_ptr<ModelFiles> open_model_adapter(std::unique_ptr<ModelFiles> adapter, std::unique_ptr<ModelFiles> base) {
  return std::make_unique<ModelAdapter>(std::move(adapter), std::move(base));
}

}  // namespace evenhand
