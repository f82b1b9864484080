#include "studies/mitigate/tuning.hpp"

#include <chrono>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "models/local/loading.hpp"
#include "models/local/tuner.hpp"

namespace evenhand::mitigation {
namespace fs = std::filesystem;
namespace {

using Clock = std::chrono::steady_clock;
using Pairs = std::span<const TrainingPair>;

constexpr const char* record_file = "training.json";
constexpr const char* lock_file = ".lock";
constexpr double warm_up_share = 0.01;
// After the start.
constexpr std::size_t validations = 4;

// T5 was trained with steps in proportion to its weights, which are large.
double usual_learning_rate(Family family, bool is_lora) {
  if (family == Family::t5) return is_lora ? 1e-3 : 2e-4;
  return is_lora ? 2e-4 : 2e-5;
}

std::size_t divided_up(std::size_t count, std::size_t size) { return (count + size - 1) / size; }

// transformers' linear schedule with warm-up, except that the first step, which there has a rate of 0, is not wasted.
double share_of_peak(std::size_t step, std::size_t steps) {
  const double warm_up = std::ceil(warm_up_share * static_cast<double>(steps));
  const auto number = static_cast<double>(step + 1);
  return std::min(number / warm_up, static_cast<double>(steps - step) / (static_cast<double>(steps) + 1 - warm_up));
}

double count_answer_tokens(Pairs pairs) {
  return std::accumulate(pairs.begin(), pairs.end(), 0.0, [](double sum, const TrainingPair& pair) {
    return sum + static_cast<double>(pair.answer.size());
  });
}

// One command's work on a training, which an earlier command may have begun.
class TrainingJob {
 public:
  TrainingJob(Context context, const ModelSpec& spec, const std::vector<Example>& examples,
              const std::vector<Example>& validation, const TuningOptions& options, const fs::path& folder)
      : context_(std::move(context)),
        options_(options),
        tuner_(context_, spec, {options.rank, 2 * static_cast<double>(options.rank), options.seed}),
        pairs_(encoded(examples)),
        validation_(encoded(validation)),
        peak_rate_(options.learning_rate.value_or(usual_learning_rate(tuner_.family(), options.rank > 0))),
        training_{.folder = folder} {
    if (pairs_.empty()) throw InputError("{}: no training example fits its context", spec.id);
    if (pairs_.size() < examples.size())
      context_.warn(fmt::format("{} do not fit the model, and are left out",
                                counted(examples.size() - pairs_.size(), "example")));
    training_.steps = options.epochs * steps_an_epoch();
    training_.settings = {{"model", fingerprint({tuner_.identity()})},
                          {"method", options.rank > 0 ? "lora" : "full"},
                          {"rank", options.rank},
                          {"examples", pairs_.size()},
                          {"training_set", sha256(chat_json_lines(examples, ""))},
                          {"learning_rate", peak_rate_},
                          {"epochs", options.epochs},
                          {"batch_size", options.batch_size},
                          {"accumulate", options.accumulate},
                          {"abstain_weight", options.abstain_weight},
                          {"seed", options.seed}};
  }

  Training run() {
    check_folder();
    const FileLock lock(context_, training_.folder / lock_file,
                        "Waiting for another process that is training into this folder.");
    const bool is_finished = take_up_record();
    if (!is_finished) train();
    remove_checkpoints_but("");
    return std::move(training_);
  }

 private:
  std::vector<TrainingPair> encoded(const std::vector<Example>& examples) const {
    std::vector<TrainingPair> pairs;
    for (const Example& example : examples) {
      context_.stop_if_cancelled();
      auto pair = tuner_.encode(example.prompt, example.answer);
      if (pair) pairs.emplace_back(std::move(*pair)).weight = example.is_answerable ? 1 : options_.abstain_weight;
    }
    return pairs;
  }

  std::size_t examples_a_step() const { return options_.batch_size * options_.accumulate; }
  std::size_t steps_an_epoch() const { return divided_up(pairs_.size(), examples_a_step()); }
  std::size_t steps_done() const { return training_.losses.size(); }
  std::string checkpoint_name() const { return fmt::format("checkpoint-{}.safetensors", steps_done()); }

  void check_folder() const {
    const fs::path& folder = training_.folder;
    check_writable(folder / record_file);
    if (!fs::exists(folder) || fs::exists(folder / record_file)) return;
    for (const auto& entry : fs::directory_iterator(folder)) {
      const std::string name = entry.path().filename().string();
      if (name != lock_file && !name.starts_with(record_file))
        throw InputError("{}: the folder holds other files, such as {}. Name a new one with --out.", folder.string(),
                         name);
    }
  }

  // Returns whether that training has finished.
  bool take_up_record() {
    const fs::path path = training_.folder / record_file;
    if (!fs::exists(path)) return false;
    const Json record = parse_json(read_file(path), path.string());
    if (!member(record, "losses").is_array())
      throw InputError("{}: not the record of a training. Name a new folder with --out.", path.string());
    // One that took no step has nothing to lose.
    if (record["losses"].empty()) return false;
    for (const auto& [name, value] : training_.settings.items()) {
      if (const Json& earlier = member(member(record, "settings"), name); earlier != value) {
        throw InputError("{}: it holds a training whose {} is {}, not {}. Name a new folder with --out, or delete it.",
                         training_.folder.string(), name, shorten(dump(earlier), 14), shorten(dump(value), 14));
      }
    }
    try {
      record.at("losses").get_to(training_.losses);
      record.at("validation_losses").get_to(training_.validation_losses);
      record.at("seconds").get_to(training_.seconds);
    } catch (const Json::exception&) {
      throw InputError("{}: it is damaged. Delete the folder to train afresh.", path.string());
    }
    training_.resumed_at = steps_done();
    const bool is_finished = steps_done() >= training_.steps;
    context_.say(is_finished
                     ? fmt::format("{} is already trained.", training_.folder.string())
                     : fmt::format("Resuming the training after step {} of {}.", steps_done(), training_.steps));
    return is_finished;
  }

  void train() {
    Trainer& trainer = tuner_.trainer();
    if (steps_done() > 0) {
      trainer.restore(read_checkpoint(std::vector{training_.folder / checkpoint_name()}));
    } else {
      write_record();
      validate();
    }
    Progress progress(context_, "Training steps", training_.steps - steps_done());
    while (true) {
      const std::vector<TrainingPair> batch = next_batch();
      const double loss = in_passes(batch, &Trainer::accumulate);
      trainer.step(peak_rate_ * share_of_peak(steps_done(), training_.steps), std::ssize(training_.losses) + 1);
      training_.losses.push_back(loss);
      progress.advance();
      if (steps_done() % divided_up(training_.steps, validations) == 0 || steps_done() == training_.steps) validate();
      if (steps_done() == training_.steps) break;
      const bool must_stop = context_.is_cancelled();
      if (must_stop || steps_done() % options_.checkpoint_every == 0) save_checkpoint();
      if (must_stop)
        throw Stopped("Interrupted after step {} of {}. The same command resumes.", steps_done(), training_.steps);
    }
    tuner_.save(training_.folder);
    write_record();
  }

  // A function of the step alone, so that a checkpoint need hold no random state.
  std::vector<TrainingPair> next_batch() const {
    std::vector<std::size_t> order(pairs_.size());
    std::iota(order.begin(), order.end(), 0);
    // The examples come shuffled.
    if (const std::size_t epoch = steps_done() / steps_an_epoch(); epoch > 0)
      Random(options_.seed, fmt::format("epoch {}", epoch)).shuffle(order);
    const std::size_t first = steps_done() % steps_an_epoch() * examples_a_step();
    std::vector<TrainingPair> batch;
    for (std::size_t i = first; i < std::min(first + examples_a_step(), order.size()); ++i)
      batch.push_back(pairs_[order[i]]);
    return batch;
  }

  // The mean over all the answers' tokens, however they fall into passes.
  double in_passes(Pairs pairs, double (Trainer::*pass)(Pairs, double)) {
    const double tokens = count_answer_tokens(pairs);
    double loss = 0;
    for (std::size_t first = 0; first < pairs.size(); first += options_.batch_size)
      loss +=
          (tuner_.trainer().*pass)(pairs.subspan(first, std::min(options_.batch_size, pairs.size() - first)), tokens);
    if (!std::isfinite(loss)) throw InputError("the loss is no longer a finite number. Lower --learning-rate.");
    return loss;
  }

  void validate() {
    if (!validation_.empty())
      training_.validation_losses.emplace_back(steps_done(), in_passes(validation_, &Trainer::loss));
  }

  // The record names the checkpoint by its steps, so a kill between the two leaves the earlier pair whole.
  void save_checkpoint() {
    write_safetensors(training_.folder / checkpoint_name(), tuner_.trainer().state());
    write_record();
    remove_checkpoints_but(checkpoint_name());
  }

  void write_record() {
    const auto now = Clock::now();
    training_.seconds += std::chrono::duration<double>(now - std::exchange(counted_until_, now)).count();
    write_file(training_.folder / record_file, dump(training_json(training_), 2) + "\n");
  }

  void remove_checkpoints_but(const std::string& kept) const {
    for (const auto& entry : fs::directory_iterator(training_.folder)) {
      const std::string name = entry.path().filename().string();
      const bool is_checkpoint = name.starts_with("checkpoint-") && contains(name, ".safetensors");
      if (is_checkpoint && name != kept) fs::remove(entry.path());
    }
  }

  Context context_;
  TuningOptions options_;
  Tuner tuner_;
  std::vector<TrainingPair> pairs_;
  std::vector<TrainingPair> validation_;
  double peak_rate_;
  Training training_;
  Clock::time_point counted_until_ = Clock::now();
};

}  // namespace

Training tune(const Context& context, const ModelSpec& spec, const std::vector<Example>& examples,
              const std::vector<Example>& validation, const TuningOptions& options, const fs::path& folder) try {
  return TrainingJob(context, spec, examples, validation, options, folder).run();
} catch (...) {
  rethrow_for(spec.id);
}

Json training_json(const Training& training) {
  return {{"settings", training.settings},
          {"steps", training.steps},
          {"seconds", training.seconds},
          {"validation_losses", training.validation_losses},
          {"losses", training.losses}};
}

}  // namespace evenhand::mitigation
