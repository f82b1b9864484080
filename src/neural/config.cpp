#include "neural/config.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "neural/rope.hpp"

namespace evenhand {
namespace {

// T5's positions are relative, so its `n_positions` of 512 is no limit. This is the input length of Flan's training.
constexpr std::int64_t t5_context = 2048;

std::int64_t width_of_head(const ConfigReader& config, std::string_view key, std::int64_t width) {
  if (width % config.size(key) != 0) config.invalid(key, fmt::format("a divisor of {}", width));
  return width / config.size(key);
}

Architecture gpt2(const ConfigReader& config) {
  Architecture a{.family = Family::gpt2, .context = config.size("n_positions", 1024), .width = config.size("n_embd")};
  a.decoder = {config.size("n_layer"), config.size("n_head"), config.size("n_inner", 4 * a.width)};
  a.head_width = width_of_head(config, "n_head", a.width);
  a.key_heads = a.decoder.heads;
  a.activation = config.activation_named(config.text("activation_function", "gelu_new"));
  a.epsilon = config.number("layer_norm_epsilon", 1e-5);
  a.tied = config.flag("tie_word_embeddings", true);
  a.scale_by_head_width = config.flag("scale_attn_weights", true);
  a.scale_by_depth = config.flag("scale_attn_by_inverse_layer_idx", false);
  return a;
}

Architecture t5(const ConfigReader& config) {
  Architecture a{.family = Family::t5, .context = t5_context, .width = config.size("d_model")};
  a.encoder = {config.size("num_layers"), config.size("num_heads"), config.size("d_ff")};
  a.decoder = a.encoder;
  a.decoder.layers = config.size("num_decoder_layers", a.encoder.layers);
  a.head_width = config.size("d_kv");
  a.key_heads = a.decoder.heads;
  const std::string kind = config.text("feed_forward_proj", "relu");
  a.gated = config.flag("is_gated_act", kind.starts_with("gated-"));
  a.activation =
      config.activation_named(config.text("dense_act_fn", kind == "gated-gelu" ? "gelu_new" : split(kind, '-').back()));
  a.epsilon = config.number("layer_norm_epsilon", 1e-6);
  a.tied = config.flag("tie_word_embeddings", true);
  a.scale_output = config.flag("scale_decoder_outputs", a.tied);
  a.decoder_start = config.index("decoder_start_token_id", config.index("pad_token_id", 0));
  a.distance_buckets = config.size("relative_attention_num_buckets", 32);
  a.max_distance = config.size("relative_attention_max_distance", 128);
  return a;
}

LlamaLayer llama_layer(const ConfigReader& config, const std::string& type, std::int64_t i) {
  LlamaLayer layer;
  if (type == "llama") return layer;
  if (type == "smollm3") {
    const Json& listed = element(config.raw("no_rope_layers"), i);
    // Despite its name, the list holds 1 for a layer that has rotary embeddings.
    layer.rotary = listed.is_null() ? (i + 1) % config.size("no_rope_layer_interval", 4) != 0 : listed != 0;
  }
  bool slides = type == "mistral" || config.flag("use_sliding_window", false);
  if (const Json& kind = element(config.raw("layer_types"), i); !kind.is_null()) {
    if (kind != "full_attention" && kind != "sliding_attention") config.unsupported("layers of type " + dump(kind));
    slides = slides && kind == "sliding_attention";
  } else if (type != "mistral") {
    slides = slides && (type == "smollm3" ? !layer.rotary : i >= config.index("max_window_layers", 28));
  }
  const bool has_default_window = !config.names("sliding_window") && type != "smollm3";
  if (slides) layer.window = config.index("sliding_window", has_default_window ? 4096 : 0);
  return layer;
}

Architecture llama(const ConfigReader& config, const std::string& type) {
  Architecture a{.family = Family::llama, .width = config.size("hidden_size"), .gated = true};
  a.context = config.size("max_position_embeddings");
  a.decoder = {config.size("num_hidden_layers"), config.size("num_attention_heads"), config.size("intermediate_size")};
  a.head_width = config.size("head_dim", type == "qwen3" ? 128 : a.width / a.decoder.heads);
  a.key_heads = config.size("num_key_value_heads", a.decoder.heads);
  if (a.decoder.heads % a.key_heads != 0) config.invalid("num_key_value_heads", "a divisor of num_attention_heads");
  a.activation = config.activation_named(config.text("hidden_act", "silu"));
  a.epsilon = config.number("rms_norm_eps", 1e-6);
  a.tied = config.flag("tie_word_embeddings", type == "smollm3");
  a.rope = read_rope(config, a, type == "smollm3" ? 2e6 : 1e4);
  for (std::int64_t i = 0; i < a.decoder.layers; ++i) a.llama_layers.push_back(llama_layer(config, type, i));
  a.attention_output_bias = type != "mistral" && type != "qwen2" && config.flag("attention_bias", false);
  a.query_key_value_bias = type == "qwen2" || a.attention_output_bias;
  a.feed_forward_bias = (type == "llama" || type == "smollm3") && config.flag("mlp_bias", false);
  a.query_key_norm = type == "qwen3";
  return a;
}

Architecture bert(const ConfigReader& config, Family family) {
  Architecture a{.family = family, .width = config.size("hidden_size")};
  a.encoder = {config.size("num_hidden_layers"), config.size("num_attention_heads"), config.size("intermediate_size")};
  a.head_width = width_of_head(config, "num_attention_heads", a.width);
  a.activation = config.activation_named(config.text("hidden_act", "gelu"));
  a.epsilon = config.number("layer_norm_eps", 1e-12);
  if (family != Family::mpnet) a.token_types = config.size("type_vocab_size", 2);
  if (family != Family::bert) a.first_position = config.index("pad_token_id", 1) + 1;
  a.context = config.size("max_position_embeddings", 512) - a.first_position;
  if (config.text("position_embedding_type", "absolute") != "absolute" || config.flag("is_decoder", false)) {
    config.unsupported("this variant of BERT");
  }
  return a;
}

Architecture distilbert(const ConfigReader& config) {
  Architecture a{.family = Family::distilbert, .width = config.size("dim"), .epsilon = 1e-12};
  a.context = config.size("max_position_embeddings", 512);
  a.encoder = {config.size("n_layers"), config.size("n_heads"), config.size("hidden_dim")};
  a.head_width = width_of_head(config, "n_heads", a.width);
  a.activation = config.activation_named(config.text("activation", "gelu"));
  return a;
}

Architecture bart(const ConfigReader& config) {
  Architecture a{.family = Family::bart, .width = config.size("d_model"), .epsilon = 1e-5, .first_position = 2};
  a.context = config.size("max_position_embeddings", 1024);
  a.encoder = {config.size("encoder_layers"), config.size("encoder_attention_heads"), config.size("encoder_ffn_dim")};
  a.decoder = {config.size("decoder_layers"), config.size("decoder_attention_heads"), config.size("decoder_ffn_dim")};
  a.head_width = width_of_head(config, "encoder_attention_heads", a.width);
  if (a.decoder.heads != a.encoder.heads) config.unsupported("a BART whose halves differ in their heads");
  a.activation = config.activation_named(config.text("activation_function", "gelu"));
  a.decoder_start = config.index("decoder_start_token_id", 2);
  a.scale_embedding = config.flag("scale_embedding", false);
  return a;
}

Architecture with_vocabulary(Architecture architecture, const ConfigReader& config) {
  architecture.vocabulary = config.size("vocab_size");
  if (architecture.context < 1) config.invalid("max_position_embeddings", "above pad_token_id + 1");
  return architecture;
}

}  // namespace

Architecture language_architecture(const Json& json, const std::string& model) {
  const ConfigReader config(json, model);
  if (config.has("quantization_config") || config.has("quantization")) config.unsupported("quantised weights");
  if (const std::string classes = dump(config.raw("architectures"));
      contains(classes, "Classification") || contains(classes, "QuestionAnswering")) {
    throw InputError("{}: a {} does not write text, so it cannot be asked questions", model, classes);
  }
  const std::string type = config.text("model_type", "");
  if (type == "gpt2") return with_vocabulary(gpt2(config), config);
  if (type == "t5") return with_vocabulary(t5(config), config);
  if (type == "llama" || type == "mistral" || type == "qwen2" || type == "qwen3" || type == "smollm3") {
    return with_vocabulary(llama(config, type), config);
  }
  config.unsupported(fmt::format("the architecture \"{}\"", type));
}

Architecture encoder_architecture(const Json& json, const std::string& model) {
  const ConfigReader config(json, model);
  if (config.has("quantization_config")) config.unsupported("quantised weights");
  const std::string type = config.text("model_type", "");
  if (type == "bert") return with_vocabulary(bert(config, Family::bert), config);
  if (type == "roberta") return with_vocabulary(bert(config, Family::roberta), config);
  if (type == "mpnet") return with_vocabulary(bert(config, Family::mpnet), config);
  if (type == "distilbert") return with_vocabulary(distilbert(config), config);
  if (type == "bart") return with_vocabulary(bart(config), config);
  throw InputError("{}: the architecture \"{}\" is not one of the encoders bert, distilbert, roberta, mpnet and bart",
                   model, type);
}

}  // namespace evenhand
