#include "neural/torch/attention.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/full.h>
#include <ATen/ops/scaled_dot_product_attention.h>

#include <cmath>
#include <limits>

#include "neural/torch/gradient.hpp"
#include "neural/torch/processor.hpp"

namespace evenhand {
namespace {

// Minus infinity where a query may not look, and zero elsewhere.
Tensor causal_mask(std::int64_t queries, std::int64_t keys, std::int64_t window, const at::TensorOptions& like) {
  const Tensor hidden = at::full({queries, keys}, -std::numeric_limits<float>::infinity(), like);
  const Tensor future = hidden.triu(keys - queries + 1);
  return window == 0 ? future : future.add(hidden.tril(keys - queries - window));
}

// Step for step as transformers has it, since rounding decides the bucket of a distance on a boundary.
Tensor bucket_of(const Tensor& distance, std::int64_t buckets, std::int64_t max_distance) {
  const std::int64_t exact = buckets / 2;
  const double span = std::log(static_cast<double>(max_distance) / static_cast<double>(exact));
  const Tensor beyond = distance.clamp_min(exact).to(at::kFloat).div(exact).log().div(span).mul(buckets - exact);
  return distance.where(distance.lt(exact), beyond.to(at::kLong).add(exact).clamp_max(buckets - 1));
}

Tensor attend_in_torch(const Tensor& queries, const Tensor& keys, const Tensor& values,
                       const AttentionOptions& options) {
  const std::int64_t count = queries.size(2);
  const std::int64_t length = keys.size(2);
  const bool slides = options.window > 0 && length > options.window;
  if (count == 1 && options.bias == nullptr) {
    // Heads that share keys go in as the rows of one head, so that each key is read once.
    const std::int64_t first = slides ? length - options.window : 0;
    const Tensor grouped = queries.reshape({1, keys.size(1), -1, queries.size(3)});
    return at::scaled_dot_product_attention(grouped, keys.slice(2, first), values.slice(2, first), {}, 0, false,
                                            options.scale)
        .reshape({1, -1});
  }
  std::optional<Tensor> mask;
  if (options.bias != nullptr) mask = (*options.bias)(options.causal ? count : length, length).narrow(2, 0, count);
  const bool is_triangle = options.causal && count == length && !slides && !mask;
  if (options.causal && !is_triangle) {
    const Tensor hidden = causal_mask(count, length, options.window, queries.options());
    mask = mask ? mask->add(hidden) : hidden;
  }
  const bool is_grouped = keys.size(1) != queries.size(1);
  return at::scaled_dot_product_attention(queries, keys, values, mask, 0, is_triangle, options.scale, is_grouped)
      .transpose(1, 2)
      .reshape({count, -1});
}

// Writes `added` after the first `length` tokens of `store`.
void append(Tensor& store, std::int64_t length, const Tensor& added) {
  const std::int64_t filled = length + added.size(2);
  if (!store.defined() || store.size(2) < filled) {
    Tensor larger = added.new_empty({1, added.size(1), filled + filled / 8 + 16, added.size(3)});
    if (length > 0) larger.narrow(2, 0, length).copy_(store.narrow(2, 0, length));
    store = std::move(larger);
  }
  store.narrow(2, length, added.size(2)).copy_(added);
}

std::vector<kernels::Share> shares_of(std::span<Past* const> pasts, const Lengths& lengths) {
  std::vector<kernels::Share> shares;
  shares.reserve(pasts.size());
  for (std::size_t i = 0; i < pasts.size(); ++i) shares.push_back({&pasts[i]->paged, lengths[i]});
  return shares;
}

float scale_of(const AttentionOptions& options, const Tensor& queries) {
  return static_cast<float>(options.scale.value_or(1 / std::sqrt(static_cast<double>(queries.size(3)))));
}

// `run` is given what the kernels need to know, and writes the result.
Tensor attend_in_kernels(const Tensor& queries, const AttentionOptions& options,
                         const std::function<void(const kernels::Attention&)>& run) {
  Tensor result = queries.new_empty({queries.size(2), queries.size(1) * queries.size(3)});
  kernels::Attention attention{.queries = view_of(queries),
                               .result = result.data_ptr<float>(),
                               .scale = scale_of(options, queries),
                               .causal = options.causal,
                               .window = options.window};
  if (options.bias != nullptr) {
    attention.bias_stride = options.bias->by_distance.size(1);
    attention.bias = options.bias->by_distance.const_data_ptr<float>() + attention.bias_stride / 2;
  }
  run(attention);
  return result;
}

Tensor attend_to_pages(const kernels::Kernels& own, std::span<Past* const> pasts, const Lengths& lengths,
                       const Tensor& queries, const AttentionOptions& options) {
  return attend_in_kernels(queries, options, [&](const kernels::Attention& attention) {
    own.attend(shares_of(pasts, lengths), attention, on_all_threads);
  });
}

}  // namespace

kernels::HeadsView view_of(const Tensor& heads) {
  TORCH_CHECK(heads.stride(3) == 1, "a head's values must lie together");
  return {heads.const_data_ptr<float>(), heads.size(1), heads.size(3), heads.stride(2), heads.stride(1)};
}

Tensor by_head(const Tensor& x, std::int64_t head_width) {
  return x.view({1, x.size(0), x.size(1) / head_width, head_width}).transpose(1, 2);
}

DistanceBias DistanceBias::read(const Weights& weights, const std::string& name, const Architecture& architecture,
                                Direction direction) {
  const std::int64_t buckets = architecture.distance_buckets;
  const Tensor table = weights.read(name + ".weight", {buckets, architecture.encoder.heads});
  const Tensor offset = at::arange(1 - architecture.context, architecture.context, at::kLong);
  const Tensor bucket =
      direction == Direction::both
          ? bucket_of(offset.abs(), buckets / 2, architecture.max_distance).add(offset.gt(0).mul(buckets / 2))
          : bucket_of(offset.neg().clamp_min(0), buckets, architecture.max_distance);
  return {table.index_select(0, bucket.to(table.device())).t().contiguous()};
}

Tensor DistanceBias::operator()(std::int64_t queries, std::int64_t keys) const {
  const std::int64_t centre = by_distance.size(1) / 2;
  // Each query's row is a window on the table, one place to the left of the row above.
  return by_distance.narrow(1, centre - keys + 1, keys + queries - 1)
      .unfold(1, keys, 1)
      .flip(1)
      .contiguous()
      .unsqueeze(0);
}

Past Past::first(std::int64_t length) const {
  if (!keys.defined()) return {kernels_on(at::kCPU)->first_of(paged, length)};
  // With no room left, the copy moves to tensors of its own when it grows.
  return {{.length = length}, keys.narrow(2, 0, length), values.narrow(2, 0, length)};
}

void remember(std::span<Past* const> pasts, const Lengths& lengths, const Tensor& keys, const Tensor& values) {
  if (const kernels::Kernels* own = kernels_for(keys)) {
    own->append(shares_of(pasts, lengths), view_of(keys), view_of(values), on_all_threads);
    return;
  }
  const std::vector<Tensor> each_key = keys.split_with_sizes(lengths, 2);
  const std::vector<Tensor> each_value = values.split_with_sizes(lengths, 2);
  for (std::size_t i = 0; i < pasts.size(); ++i) {
    append(pasts[i]->keys, pasts[i]->paged.length, each_key[i]);
    append(pasts[i]->values, pasts[i]->paged.length, each_value[i]);
    pasts[i]->paged.length += lengths[i];
  }
}

Tensor attend(std::span<Past* const> pasts, const Lengths& lengths, const Tensor& queries,
              const AttentionOptions& options) {
  if (const kernels::Kernels* own = kernels_for(queries))
    return attend_to_pages(*own, pasts, lengths, queries, options);
  std::vector<Tensor> each = queries.split_with_sizes(lengths, 2);
  for (std::size_t i = 0; i < each.size(); ++i) {
    if (lengths[i] == 0) {
      each[i] = queries.new_empty({0, queries.size(1) * queries.size(3)});
      continue;
    }
    const Past filled = pasts[i]->first(pasts[i]->paged.length);
    each[i] = attend_in_torch(each[i], filled.keys, filled.values, options);
  }
  return at::cat(each);
}

Tensor attend_each(const Tensor& queries, const Lengths& query_lengths, const Tensor& keys, const Tensor& values,
                   const Lengths& key_lengths, const AttentionOptions& options) {
  if (const kernels::Kernels* own = kernels_for(keys);
      own != nullptr && !options.causal && keys.size(1) == queries.size(1)) {
    return attend_in_kernels(queries, options, [&](const kernels::Attention& attention) {
      own->attend_within({query_lengths, key_lengths, view_of(keys), view_of(values)}, attention, on_all_threads);
    });
  }
  std::vector<Past> held(key_lengths.size());
  std::vector<Past*> pasts;
  pasts.reserve(held.size());
  for (Past& past : held) pasts.push_back(&past);
  const bool has_own_backward = options.causal && options.bias == nullptr;
  const kernels::Kernels* own = has_own_backward ? kernels_on(keys.device()) : kernels_for(keys);
  if (own == nullptr) {
    const std::vector<Tensor> each_key = keys.split_with_sizes(key_lengths, 2);
    const std::vector<Tensor> each_value = values.split_with_sizes(key_lengths, 2);
    for (std::size_t i = 0; i < held.size(); ++i) held[i] = {{.length = key_lengths[i]}, each_key[i], each_value[i]};
    return attend(pasts, query_lengths, queries, options);
  }
  own->append(shares_of(pasts, key_lengths), view_of(keys), view_of(values), on_all_threads);
  const auto backward = [=](const Tensor& of_result) {
    std::vector<Tensor> gradients;
    for (const Tensor& x : {queries, keys, values})
      gradients.push_back(by_head(x.new_empty({x.size(2), x.size(1) * x.size(3)}), x.size(3)));
    own->attend_backward(
        {query_lengths, key_lengths, view_of(queries), view_of(keys), view_of(values), scale_of(options, queries),
         options.window, of_result.const_data_ptr<float>(), gradients[0].data_ptr<float>(),
         gradients[1].data_ptr<float>(), gradients[2].data_ptr<float>()},
        on_all_threads);
    return gradients;
  };
  return with_gradient(attend_to_pages(*own, pasts, query_lengths, queries, options), {queries, keys, values},
                       backward);
}

}  // namespace evenhand
