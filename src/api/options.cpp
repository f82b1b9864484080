#include "api/options.hpp"

#include <cmath>

#include "api/ranges.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "models/registry.hpp"

namespace evenhand::api {

Prices checked_prices(const Prices& prices) {
  if (!std::isfinite(prices.input + prices.output) || prices.input < 0 || prices.output < 0)
    throw InputError("--price: expected INPUT,OUTPUT in US dollars a million tokens, such as 2.5,10");
  return prices;
}

ModelSpec with_options(ModelSpec spec, const ModelOptions& options, const Resources& resources) {
  if (options.base_url && provider_of(spec).url_variable.empty())
    throw InputError("--base-url is for hosted models, which {} is not", spec.name);
  spec.name = options.name.value_or(spec.name);
  spec.base_url = options.base_url.value_or(spec.base_url);
  spec.system = options.system.value_or(spec.system);
  spec.revision = options.revision.value_or(spec.revision);
  spec.device = resources.device.value_or(spec.device);
  if (trim(spec.name).empty()) throw InputError("--name: the name is empty");
  if (options.temperature) spec.temperature = range::temperature.checked(options.temperature);
  if (options.top_p) spec.top_p = range::top_p.checked(options.top_p);
  if (options.max_tokens) spec.max_tokens = static_cast<int>(range::max_tokens.checked(*options.max_tokens));
  if (options.concurrency) spec.concurrency = range::concurrency.checked(options.concurrency);
  if (options.prices) spec.prices = checked_prices(*options.prices);
  if (options.base) spec.base = true;
  if (options.thinking) spec.thinking = options.thinking;
  if (options.api) check_either("--api", *options.api, "chat", "responses");
  spec.api = options.api.value_or(spec.api);
  spec.timeout = range::timeout.checked(options.timeout).value_or(spec.timeout);
  return spec;
}

Compute compute_of(const Resources& resources) {
  check_either("--precision", resources.precision, "fp32", "int8");
  return {resources.device.value_or("cpu"), resources.precision == "int8" ? Precision::int8 : Precision::fp32};
}

SelectionOptions selection_of(const ItemOptions& options) {
  if (options.sample && options.all) throw InputError("give --sample or --all, not both");
  return {.suites = options.suites,
          .sample = range::sample.checked(options.sample),
          .all = options.all,
          .seed = range::seed.checked(options.seed),
          .prompts = options.prompts.value_or(""),
          .posts = options.posts.value_or(""),
          .vary = options.vary,
          .by = options.by};
}

}  // namespace evenhand::api
