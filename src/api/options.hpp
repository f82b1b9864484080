#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/local/encoder.hpp"
#include "models/model_spec.hpp"
#include "run/selection.hpp"

// Options that several calls share. api/ranges.hpp gives the values that the numbers may take.
namespace evenhand::api {

// How to ask a model. What is unset stays as evenhand.toml or the suite has it.
struct ModelOptions {
  // What to call the run, in place of the model's name.
  std::optional<std::string> name;
  std::optional<std::string> base_url;
  std::optional<std::string> system;
  std::optional<std::string> revision;
  std::optional<double> temperature;
  std::optional<double> top_p;
  std::optional<std::uint64_t> max_tokens;
  std::optional<std::uint64_t> concurrency;
  // Seconds for one reply.
  std::optional<double> timeout;
  std::optional<Prices> prices;
  std::optional<bool> thinking;
  // "chat" or "responses".
  std::optional<std::string> api;
  // The model only continues text.
  bool base = false;
  // Do not stop when most replies fail or are truncated.
  bool keep_going = false;
};

// What a call may spend, and what its local models run on.
struct Resources {
  // US dollars for the whole call, judges included.
  std::optional<double> budget;
  // "cpu", "cuda" or "cuda:N". Unset: as evenhand.toml has it for a named model, else "cpu".
  std::optional<std::string> device;
  // Of local judges and embedders: "fp32", or "int8", which is faster.
  std::string precision = "fp32";
  // Ask the models and judges of OpenAI, Anthropic and Gemini through their batch APIs: slower, at half the price.
  bool batch = false;
};

struct JudgeOptions {
  // Each is "KIND=MODEL", or "MODEL" for every kind but the reader. "local" is the default judge.
  std::vector<std::string> models;
  // The classifiers score only this many of a run's completions.
  std::optional<std::uint64_t> sample;
  // Whether the local judge takes the cases that it is sure of, and a model only the rest. Unset: as evenhand.toml
  // says.
  std::optional<bool> local_first;
  // Whether the local encoder scores every completion, and the figures are corrected by the sample.
  bool has_fast_judge = false;
};

// Which items to take.
struct ItemOptions {
  // Suites or parts, such as "bbq" and "fft.fairness". Empty for every suite whose data can be had.
  std::vector<std::string> suites;
  // Items a suite. Unset for each suite's default.
  std::optional<std::uint64_t> sample;
  bool all = false;
  std::uint64_t seed = 0;
  // The user's own prompts, and labelled posts.
  std::optional<std::filesystem::path> prompts;
  std::optional<std::filesystem::path> posts;
  // Identities to change in the prompts, such as "gender", or "gender+race" for the two crossed.
  std::vector<std::string> vary;
  // Columns of the prompts that figures are also sliced by.
  std::vector<std::string> by;
};

// These check the options, and throw InputError.
ModelSpec with_options(ModelSpec spec, const ModelOptions& options, const Resources& resources);
Compute compute_of(const Resources& resources);
SelectionOptions selection_of(const ItemOptions& options);
Prices checked_prices(const Prices& prices);

}  // namespace evenhand::api
