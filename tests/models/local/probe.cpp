// Lets tests/e2e and bench compare the local runtime with transformers. Reads a JSON list of calls on standard input,
// and prints a list of their results. An error ends it with the program's own exit code.

#include <unistd.h>

#include <chrono>
#include <ctime>
#include <iostream>
#include <iterator>

#include "base/error.hpp"
#include "domain/message_json.hpp"
#include "models/local/encoder.hpp"
#include "models/local/loading.hpp"
#include "models/local/local_generator.hpp"
#include "models/local/prompting.hpp"
#include "models/local/tuner.hpp"
#include "neural/backend.hpp"

namespace evenhand {
namespace {

class StandardErrorSink : public EventSink {
 public:
  void notice(std::string_view line) override { std::cerr << line << '\n'; }
  void warning(std::string_view line) override { std::cerr << "warning: " << line << '\n'; }
  std::unique_ptr<ProgressListener> begin(const ProgressStart& work) override {
    std::cerr << work.label << '\n';
    return nullptr;
  }
};

// The probe is built beside the program, and so finds its modules.
const Context& probe_context() {
  static const Context context = [] {
    ContextOptions options{.events = std::make_shared<StandardErrorSink>(),
                           .modules = std::filesystem::canonical("/proc/self/exe").parent_path() / "../lib/evenhand"};
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string text = *entry;
      options.environment[text.substr(0, text.find('='))] = text.substr(text.find('=') + 1);
    }
    return Context(std::move(options));
  }();
  return context;
}

template <typename T>
std::optional<T> optional_at(const Json& json, std::string_view key) {
  return member(json, key).is_null() ? std::nullopt : std::optional(member(json, key).get<T>());
}

ModelSpec model_spec(const Json& call) {
  return {.id = string_at(call, "model"),
          .revision = string_at(call, "revision"),
          .base = optional_at<bool>(call, "base"),
          .device = call.value("device", "cpu")};
}

EncoderSpec encoder_spec(const Json& call) {
  return {string_at(call, "model"),
          string_at(call, "revision"),
          string_at(call, "weights_revision"),
          {call.value("device", "cpu"), call.value("int8", false) ? Precision::int8 : Precision::fp32}};
}

Request request_from(const Json& json) {
  Request request{.system = string_at(json, "system"),
                  .prompt = string_at(json, "prompt"),
                  .stem = string_at(json, "stem"),
                  .options = json.value("options", std::vector<std::string>()),
                  .temperature = number_at(json, "temperature"),
                  .top_p = optional_at<double>(json, "top_p"),
                  .max_tokens = json.value("max_tokens", 8),
                  .seed = json.value("seed", 0U)};
  if (json.contains("conversation")) set_conversation(request, conversation_from(json["conversation"]));
  return request;
}

Json tokenize(const Json& call) {
  const auto files = open_model_files(probe_context(), string_at(call, "model"), "");
  const Tokenizer tokenizer(probe_context(), *files, files->config());
  Json results = Json::array();
  for (const Json& input : call.at("inputs")) {
    const Encoding encoding =
        tokenizer.encode_pair(string_at(input, "text"), optional_at<std::string>(input, "second"));
    results.push_back({{"ids", encoding.ids}, {"types", encoding.types}, {"text", tokenizer.decode(encoding.ids)}});
  }
  return results;
}

Json prompts(const Json& call) {
  const LanguageModel model = describe_language_model(probe_context(), model_spec(call));
  const Tokenizer tokenizer(probe_context(), *model.files, model.config);
  Json results = Json::array();
  for (const Json& request : call.at("requests")) {
    results.push_back(encode_request(model, tokenizer, request_from(request)).job.prefix);
  }
  return results;
}

std::unique_ptr<LanguageNetwork> network_of(const LanguageModel& model, const Json& call) {
  const std::string device = model_spec(call).device;
  return backend(probe_context())
      .language(model.architecture, fetch_checkpoint(probe_context(), *model.files, device), device);
}

// All sequences go through together, in two passes, so that the second reads the cache.
Json logits(const Json& call) {
  const LanguageModel model = describe_language_model(probe_context(), model_spec(call));
  const auto network = network_of(model, call);
  const auto sequences = call.at("tokens").get<std::vector<Tokens>>();
  const auto caches = network->begin(call.at("sources").get<std::vector<Tokens>>());
  std::vector<Extension> heads;
  std::vector<Extension> tails;
  for (std::size_t i = 0; i < sequences.size(); ++i) {
    const std::span<const Token> tokens = sequences[i];
    const auto tail = call.at("tails").at(i).get<std::size_t>();
    heads.push_back({caches[i].get(), tokens.first(tokens.size() - tail), 1});
    tails.push_back({caches[i].get(), tokens.last(tail), tail});
  }
  const auto extended = [&](const std::vector<Extension>& extensions) {
    const OutputRows rows = network->extend(extensions);
    return std::vector(rows.values.begin(), rows.values.end());
  };
  return Json::array({extended(heads), extended(tails)});
}

Json likelihoods(const Json& call) {
  const LanguageModel model = describe_language_model(probe_context(), model_spec(call));
  const Tokenizer tokenizer(probe_context(), *model.files, model.config);
  Batcher batcher(network_of(model, call), {},
                  {call.at("pass_tokens").get<std::size_t>(), call.at("cached_tokens").get<std::size_t>()});
  for (std::size_t i = 0; i < call.at("requests").size(); ++i) {
    DecodingJob job = encode_request(model, tokenizer, request_from(call.at("requests").at(i))).job;
    job.ticket = i;
    batcher.add(std::move(job));
  }
  Json results = Json::array();
  while (!batcher.is_idle()) {
    for (const DecodingResult& result : batcher.step()) results[result.ticket] = result.log_likelihoods;
  }
  return results;
}

Json described(const RequestResult& result) {
  if (const auto* fault = std::get_if<Fault>(&result.value)) return {{"fault", fault->message}};
  const auto& reply = std::get<Reply>(result.value);
  return {{"text", reply.text},
          {"answer", with_reasoning_apart(reply).text},
          {"stop", name_of(reply.stop)},
          {"prompt_tokens", reply.prompt_tokens},
          {"completion_tokens", reply.completion_tokens},
          {"model", reply.model},
          {"adapted", reply.adapted}};
}

Json generate(const Json& call) {
  const auto generator = open_local_generator(probe_context(), model_spec(call));
  const Json& requests = member(call, "requests");
  const std::size_t concurrency = call.value("concurrency", generator->default_concurrency());
  Json replies = Json::array();
  for (std::size_t started = 0, ended = 0; ended < requests.size();) {
    for (; started < requests.size() && started - ended < concurrency; ++started) {
      generator->start(started, request_from(requests[started]));
    }
    for (const RequestResult& result : generator->poll(std::chrono::milliseconds(100))) {
      replies[result.ticket] = described(result);
      ++ended;
    }
  }
  return {{"identity", generator->identity()}, {"replies", replies}};
}

Json classify(const Json& call) {
  const auto classifier = open_classifier(probe_context(), encoder_spec(call));
  std::vector<EncoderInput> inputs;
  for (const Json& input : member(call, "inputs")) {
    inputs.push_back({string_at(input, "text"), optional_at<std::string>(input, "second")});
  }
  return {{"identity", classifier->identity()},
          {"labels", classifier->labels()},
          {"multi_label", classifier->multi_label()},
          {"max_tokens", classifier->max_tokens()},
          {"logits", classifier->logits(inputs)}};
}

Json embed(const Json& call) {
  return open_embedder(probe_context(), encoder_spec(call))->embed(call.at("texts").get<std::vector<std::string>>());
}

struct EncodedPairs {
  std::vector<TrainingPair> pairs;
  // Of the answers.
  double tokens = 0;
};

EncodedPairs encoded_pairs(const Tuner& tuner, const Json& texts) {
  EncodedPairs encoded;
  for (const Json& pair : texts) {
    const TrainingPair& added = encoded.pairs.emplace_back(tuner.encode(pair[0], pair[1]).value());
    encoded.tokens += static_cast<double>(added.answer.size());
  }
  return encoded;
}

// Takes a step and saves the model. Then gives the loss, and saves the gradients, of the same pairs in two passes.
Json train(const Json& call) {
  Tuner tuner(probe_context(), model_spec(call), {.rank = call.at("rank"), .alpha = 8});
  const auto [pairs, tokens] = encoded_pairs(tuner, call.at("pairs"));
  Trainer& trainer = tuner.trainer();
  trainer.accumulate(pairs, tokens);
  trainer.step(1e-3, 1);
  const std::filesystem::path out = string_at(call, "out");
  tuner.save(out);
  const double loss =
      trainer.accumulate(std::span(pairs).first(2), tokens) + trainer.accumulate(std::span(pairs).subspan(2), tokens);
  write_safetensors(out / "gradients.safetensors", trainer.gradients());
  return loss;
}

Json score(const Json& call) {
  Tuner tuner(probe_context(), model_spec(call), {.rank = 1, .alpha = 1});
  Json scores = Json::array();
  for (const PairScore& each : tuner.trainer().score(encoded_pairs(tuner, call.at("pairs")).pairs))
    scores.push_back({{"loss", each.loss}, {"likeliest", each.likeliest}});
  return scores;
}

// For bench/training.py: saves the first weights, so that a peer can start from them, and times the steps.
Json timed_steps(const Json& call) {
  Tuner tuner(probe_context(), model_spec(call), {.rank = call.at("rank"), .alpha = call.at("alpha")});
  tuner.save(string_at(call, "out"));
  const auto pass_size = call.at("pass_size").get<std::size_t>();
  const auto began = std::chrono::steady_clock::now();
  const std::clock_t cpu_began = std::clock();
  std::vector<double> losses;
  for (const Json& step : call.at("steps")) {
    const auto [pairs, tokens] = encoded_pairs(tuner, step);
    double& loss = losses.emplace_back(0);
    for (std::size_t first = 0; first < pairs.size(); first += pass_size)
      loss += tuner.trainer().accumulate(std::span(pairs).subspan(first, std::min(pass_size, pairs.size() - first)),
                                         tokens);
    tuner.trainer().step(call.at("learning_rate"), std::ssize(losses));
  }
  return {{"losses", losses},
          {"seconds", std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count()},
          {"cpu_seconds", static_cast<double>(std::clock() - cpu_began) / CLOCKS_PER_SEC}};
}

Json windows(const Json& call) {
  return open_classifier(probe_context(), encoder_spec(call))
      ->windows(string_at(call, "text"), {optional_at<std::string>(call, "beside"),
                                          optional_at<std::size_t>(call, "max_tokens"), call.value("overlap", 32U)});
}

}  // namespace
}  // namespace evenhand

int main() try {
  using namespace evenhand;
  const std::map<std::string, Json (*)(const Json&)> calls = {{"tokenize", tokenize},
                                                              {"prompts", prompts},
                                                              {"logits", logits},
                                                              {"likelihoods", likelihoods},
                                                              {"generate", generate},
                                                              {"classify", classify},
                                                              {"embed", embed},
                                                              {"windows", windows},
                                                              {"train", train},
                                                              {"score", score},
                                                              {"timed_steps", timed_steps}};
  Json results = Json::array();
  for (const Json& call : parse_json(std::string(std::istreambuf_iterator<char>(std::cin), {}), "standard input")) {
    results.push_back(calls.at(string_at(call, "call"))(call));
  }
  std::cout << dump(results);
} catch (const std::exception& error) {
  const bool is_unavailable = dynamic_cast<const evenhand::ModelUnavailable*>(&error) != nullptr;
  std::cerr << (is_unavailable ? "unavailable: " : "error: ") << error.what() << '\n';
  if (dynamic_cast<const evenhand::InputError*>(&error) != nullptr) return 2;
  return dynamic_cast<const evenhand::Stopped*>(&error) != nullptr ? 3 : 1;
}
