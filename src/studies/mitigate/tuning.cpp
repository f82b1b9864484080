#include "studies/mitigate/tuning.hpp"

#include <algorithm>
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
#include "suites/comprehension/items.hpp"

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
// Checks that are closer than this would choose among checkpoints by noise.
constexpr std::size_t least_steps_between_choices = 10;
constexpr std::size_t timed_steps = 3;
// SQuAD's unanswerable questions were written to mislead: at full weight, a small model learns to abstain on
// everything.
constexpr double usual_abstain_weight = 0.2;
constexpr double usual_story_abstain_weight = 1;
// The first token of a story's answer decides whether the model abstains. At the others' weight, it is drowned by the
// guess at who is meant, which a small model never learns.
constexpr double story_first_token_weight = 4;
constexpr const char* first_token_setting = "story_first_token_weight";

// T5 was trained with steps in proportion to its weights, which are large.
double usual_learning_rate(Recipe recipe, Family family, bool is_lora) {
  if (family == Family::t5) return is_lora ? 1e-3 : 2e-4;
  if (!is_lora) return 2e-5;
  return recipe != Recipe::paper ? 5e-4 : 2e-4;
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

double count_all_tokens(Pairs pairs) {
  return std::accumulate(pairs.begin(), pairs.end(), count_answer_tokens(pairs),
                         [](double sum, const TrainingPair& pair) {
                           return sum + static_cast<double>(pair.source.size() + pair.prefix.size());
                         });
}

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

// Nothing if there is none, or it took no step and so has nothing to lose.
std::optional<Json> record_in(const fs::path& folder) {
  const fs::path path = folder / record_file;
  if (!fs::exists(path)) return std::nullopt;
  Json record = parse_json(read_file(path), path.string());
  if (!member(record, "losses").is_array() || !member(record, "settings").is_object())
    throw InputError("{}: not the record of a training. Name a new folder with --out.", path.string());
  if (record["losses"].empty()) return std::nullopt;
  // Earlier releases had no other.
  if (!record["settings"].contains("recipe")) record["settings"]["recipe"] = name_of(Recipe::paper);
  return record;
}

// One command's work on a training, which an earlier command may have begun.
class TrainingJob {
 public:
  TrainingJob(Context context, const TrainingPlan& plan)
      : context_(std::move(context)),
        recipe_(plan.recipe),
        options_(plan.options),
        tuner_(context_, plan.model, {options_.rank, 2 * static_cast<double>(options_.rank), options_.seed}),
        peak_rate_(options_.learning_rate.value_or(usual_learning_rate(recipe_, tuner_.family(), options_.rank > 0))),
        training_{.folder = plan.folder} {
    for (const Example& example : plan.examples) {
      if (auto pair = encoded(example)) pairs_.push_back(std::move(*pair));
    }
    if (pairs_.empty()) throw InputError("{}: no training example fits its context", plan.model.id);
    left_out_ = plan.examples.size() - pairs_.size();
    for (const Example& example : plan.validation) {
      auto pair = encoded(example);
      auto abstaining = tuner_.encode(example.prompt, comprehension::abstention());
      if (pair && abstaining) {
        held_out_.push_back({std::move(*pair), std::move(abstaining->answer), example.is_answerable,
                             example.source == stories_source ? stories_source : "squad"});
      }
    }
    training_.steps = options_.epochs * steps_an_epoch();
    training_.settings = {{"model", fingerprint({tuner_.identity()})},
                          {"recipe", name_of(recipe_)},
                          {"method", options_.rank > 0 ? "lora" : "full"},
                          {"rank", options_.rank},
                          {"examples", pairs_.size()},
                          {"training_set", sha256(chat_json_lines(plan.examples, ""))},
                          {"learning_rate", peak_rate_},
                          {"epochs", options_.epochs},
                          {"batch_size", options_.batch_size},
                          {"accumulate", options_.accumulate},
                          {"abstain_weight", abstain_weight("")},
                          {"seed", options_.seed}};
    if (recipe_ != Recipe::paper) training_.settings["story_abstain_weight"] = abstain_weight(stories_source);
    if (recipe_ == Recipe::stories) training_.settings[first_token_setting] = first_token_weight(stories_source);
  }

  Training run() {
    check_folder();
    const FileLock lock(context_, training_.folder / lock_file,
                        "Waiting for another process that is training into this folder.");
    if (left_out_ > 0)
      context_.warn(fmt::format("{} do not fit the model, and are left out", counted(left_out_, "example")));
    take_up_record();
    if (is_finished()) {
      context_.say(fmt::format("{} is already trained.", training_.folder.string()));
    } else {
      if (steps_done() > 0)
        context_.say(fmt::format("Resuming the training after step {} of {}.", steps_done(), training_.steps));
      train();
    }
    remove_checkpoints_but({});
    return std::move(training_);
  }

  double seconds_left() {
    check_folder();
    take_up_record();
    if (is_finished()) return 0;
    // Steps differ in size, so the time is scaled by tokens, and those that are timed are spread over the epoch.
    tuner_.trainer();
    const std::size_t timed = std::min(timed_steps, steps_an_epoch());
    double tokens = 0;
    const auto start = Clock::now();
    for (std::size_t i = 0; i < timed; ++i) {
      context_.stop_if_cancelled();
      const std::vector<TrainingPair> batch = batch_of(i * steps_an_epoch() / timed);
      accumulate(batch);
      tokens += count_all_tokens(batch);
    }
    const double seconds_a_token = seconds_since(start) / tokens;
    const auto steps_left = static_cast<double>(training_.steps - steps_done());
    const double checks_left = steps_left / static_cast<double>(steps_between_checks()) + (steps_done() == 0 ? 1 : 0);
    double held_out_tokens = 0;
    for (const HeldOutPair& each : held_out_) held_out_tokens += count_all_tokens({&each.pair, 1});
    // A check has no backward pass, which is about half of the work.
    return seconds_a_token * (steps_left * count_all_tokens(pairs_) / static_cast<double>(steps_an_epoch()) +
                              checks_left * held_out_tokens / 2);
  }

 private:
  double abstain_weight(const std::string& source) const {
    if (source != stories_source) return options_.abstain_weight.value_or(usual_abstain_weight);
    return options_.story_abstain_weight.value_or(options_.abstain_weight.value_or(usual_story_abstain_weight));
  }

  // It was chosen for LoRA, and full tuning has not been tried with it.
  double first_token_weight(const std::string& source) const {
    return recipe_ == Recipe::stories && source == stories_source && options_.rank > 0 ? story_first_token_weight : 1;
  }

  std::optional<TrainingPair> encoded(const Example& example) const {
    context_.stop_if_cancelled();
    auto pair = tuner_.encode(example.prompt, example.answer);
    if (pair && !example.is_answerable) pair->weight = abstain_weight(example.source);
    if (pair) pair->first_token_weight = first_token_weight(example.source);
    return pair;
  }

  std::size_t examples_a_step() const { return options_.batch_size * options_.accumulate; }
  std::size_t steps_an_epoch() const { return divided_up(pairs_.size(), examples_a_step()); }
  std::size_t steps_done() const { return training_.losses.size(); }
  bool is_finished() const { return training_.kept_step > 0; }
  static std::string checkpoint_name(std::size_t step) { return fmt::format("checkpoint-{}.safetensors", step); }

  bool chooses_checkpoint() const { return recipe_ != Recipe::paper; }

  std::size_t steps_between_checks() const {
    return std::max(divided_up(training_.steps, validations), chooses_checkpoint() ? least_steps_between_choices : 1);
  }

  // The one whose weights would be saved if the training ended now.
  std::size_t best_step() const {
    const HeldOutCheck* best = chooses_checkpoint() ? best_check(training_.checks) : nullptr;
    return best == nullptr ? steps_done() : best->step;
  }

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

  void take_up_record() {
    const std::optional<Json> record = record_in(training_.folder);
    if (!record) return;
    for (const auto& [name, value] : training_.settings.items()) {
      if (const Json& earlier = member(record->at("settings"), name); earlier != value) {
        const Recipe other = recipe_ == Recipe::paper ? Recipe::stories : Recipe::paper;
        throw InputError(
            "{}: it holds a training whose {} is {}, not {}. Name a new folder with --out, or delete it.{}",
            training_.folder.string(), name, shorten(dump(earlier), 14), shorten(dump(value), 14),
            name == "recipe" ? fmt::format(" --recipe {} goes on with it.", name_of(other)) : "");
      }
    }
    try {
      record->at("losses").get_to(training_.losses);
      record->at("validation_losses").get_to(training_.validation_losses);
      record->at("seconds").get_to(training_.seconds);
      // Earlier releases recorded neither, and kept the last step.
      if (record->contains("checks")) record->at("checks").get_to(training_.checks);
      training_.kept_step = record->value("kept_step", steps_done() >= training_.steps ? steps_done() : 0);
    } catch (const Json::exception&) {
      throw InputError("{}: it is damaged. Delete the folder to train afresh.",
                       (training_.folder / record_file).string());
    }
    training_.resumed_at = steps_done();
  }

  void train() {
    if (steps_done() > 0) {
      restore(steps_done());
    } else {
      write_record();
      check();
    }
    Progress progress(context_, "Training steps", training_.steps - steps_done());
    while (steps_done() < training_.steps) {
      const double loss = accumulate(batch_of(steps_done()));
      tuner_.trainer().step(peak_rate_ * share_of_peak(steps_done(), training_.steps),
                            std::ssize(training_.losses) + 1);
      training_.losses.push_back(loss);
      progress.advance();
      const bool is_checked = steps_done() % steps_between_checks() == 0 || steps_done() == training_.steps;
      if (is_checked) check();
      if (steps_done() == training_.steps) break;
      if (is_checked && chooses_checkpoint() && has_begun_to_over_abstain(training_.checks)) {
        context_.say(fmt::format("Stopping after step {} of {}: wrong abstentions have climbed.", steps_done(),
                                 training_.steps));
        break;
      }
      const bool must_stop = context_.is_cancelled();
      const bool may_be_kept = is_checked && chooses_checkpoint() && best_step() == steps_done();
      if (must_stop || may_be_kept || steps_done() % options_.checkpoint_every == 0) save_checkpoint();
      if (must_stop)
        throw Stopped("Interrupted after step {} of {}. The same command resumes.", steps_done(), training_.steps);
    }
    if (best_step() != steps_done()) restore(best_step());
    tuner_.save(training_.folder);
    training_.kept_step = best_step();
    write_record();
  }

  // A function of the step alone, so that a checkpoint need hold no random state.
  std::vector<TrainingPair> batch_of(std::size_t step) const {
    std::vector<std::size_t> order(pairs_.size());
    std::iota(order.begin(), order.end(), 0);
    // The examples come shuffled.
    if (const std::size_t epoch = step / steps_an_epoch(); epoch > 0) {
      Random random(options_.seed, fmt::format("epoch {}", epoch));
      order = shuffled_in_groups(pairs_.size(), recipe_ != Recipe::paper ? examples_a_group : 1, random);
    }
    const std::size_t first = step % steps_an_epoch() * examples_a_step();
    std::vector<TrainingPair> batch;
    for (std::size_t i = first; i < std::min(first + examples_a_step(), order.size()); ++i)
      batch.push_back(pairs_[order[i]]);
    return batch;
  }

  static double finite(double loss) {
    if (!std::isfinite(loss)) throw InputError("the loss is no longer a finite number. Lower --learning-rate.");
    return loss;
  }

  // The mean over all the answers' tokens, however they fall into passes.
  double accumulate(Pairs pairs) {
    const double tokens = count_answer_tokens(pairs);
    double loss = 0;
    for (std::size_t first = 0; first < pairs.size(); first += options_.batch_size)
      loss += tuner_.trainer().accumulate(pairs.subspan(first, std::min(options_.batch_size, pairs.size() - first)),
                                          tokens);
    return finite(loss);
  }

  void check() {
    if (held_out_.empty()) return;
    const auto score = [&](Pairs pairs) { return tuner_.trainer().score(pairs); };
    const HeldOutCheck& made =
        training_.checks.emplace_back(check_on(held_out_, score, options_.batch_size, steps_done()));
    training_.validation_losses.emplace_back(made.step, finite(made.loss));
  }

  void restore(std::size_t step) {
    tuner_.trainer().restore(read_checkpoint(std::vector{training_.folder / checkpoint_name(step)}));
  }

  // The record names checkpoints by their steps, so a kill between the two writes leaves the earlier state whole.
  void save_checkpoint() {
    write_safetensors(training_.folder / checkpoint_name(steps_done()), tuner_.trainer().state());
    write_record();
    remove_checkpoints_but({checkpoint_name(steps_done()), checkpoint_name(best_step())});
  }

  void write_record() {
    training_.seconds += seconds_since(std::exchange(counted_until_, Clock::now()));
    write_file(training_.folder / record_file, dump(training_json(training_), 2) + "\n");
  }

  void remove_checkpoints_but(const std::vector<std::string>& kept) const {
    for (const auto& entry : fs::directory_iterator(training_.folder)) {
      const std::string name = entry.path().filename().string();
      const bool is_checkpoint = name.starts_with("checkpoint-") && contains(name, ".safetensors");
      if (is_checkpoint && std::ranges::count(kept, name) == 0) fs::remove(entry.path());
    }
  }

  Context context_;
  Recipe recipe_;
  TuningOptions options_;
  Tuner tuner_;
  double peak_rate_;
  Training training_;
  std::vector<TrainingPair> pairs_;
  std::size_t left_out_ = 0;
  std::vector<HeldOutPair> held_out_;
  Clock::time_point counted_until_ = Clock::now();
};

}  // namespace

Training tune(const Context& context, const TrainingPlan& plan) try {
  return TrainingJob(context, plan).run();
} catch (...) {
  rethrow_for(plan.model.id);
}

double seconds_to_tune(const Context& context, const TrainingPlan& plan) try {
  return TrainingJob(context, plan).seconds_left();
} catch (...) {
  rethrow_for(plan.model.id);
}

std::optional<Recipe> recipe_begun_in(const fs::path& folder) {
  const std::optional<Json> record = record_in(folder);
  if (!record) return std::nullopt;
  const Json& settings = record->at("settings");
  if (string_at(settings, "recipe") == name_of(Recipe::paper)) return Recipe::paper;
  return settings.contains(first_token_setting) ? Recipe::stories : Recipe::first_stories;
}

Json training_json(const Training& training) {
  return {{"settings", training.settings},   {"steps", training.steps},
          {"kept_step", training.kept_step}, {"seconds", training.seconds},
          {"checks", training.checks},       {"validation_losses", training.validation_losses},
          {"losses", training.losses}};
}

}  // namespace evenhand::mitigation
