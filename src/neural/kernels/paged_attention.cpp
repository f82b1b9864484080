#include "neural/kernels/paged_attention.hpp"

#include <limits>

#include "neural/kernels/tile.hpp"

namespace evenhand::kernels {
namespace {

// A page holds, for each head, its keys as [width][token] and its values as [part of the width][token][panel]. So both
// of attention's products read it as they would a packed layer.
struct PageLayout {
  std::int64_t width;

  std::int64_t parts() const { return blocks_of(width, panel); }
  std::int64_t head_size() const { return (width + parts() * panel) * panel; }
  float* keys(const Page& page, std::int64_t head) const { return page.get() + head * head_size(); }
  float* values(const Page& page, std::int64_t head, std::int64_t part) const {
    return keys(page, head) + (width + part * panel) * panel;
  }
};

// Some of one sequence's tokens.
struct Stretch {
  const Share* share;
  // Where the sequence's tokens begin in the batch.
  std::int64_t start;
  std::int64_t begin;
  std::int64_t end;
};

// Up to a tile of queries that share a head of keys: each is one head of one token.
class QueryTile {
 public:
  QueryTile(const Attention& attention, const Pages& past, std::int64_t key_head)
      : attention_(attention), past_(past), layout_{attention.queries.width}, key_head_(key_head) {
    stride_ = std::ssize(past.pages) * panel + lanes;
    thread_local std::vector<float> room;
    room.resize(std::max<std::size_t>(room.size(), float_rows * (stride_ + layout_.width)));
    scores_ = room.data();
    queries_ = scores_ + float_rows * stride_;
  }

  void add(std::int64_t token, std::int64_t head, std::int64_t position) {
    const HeadsView& view = attention_.queries;
    const float* query = view.at(token, head);
    for (std::int64_t i = 0, width = view.width; i < width; i += lanes)
      store_some(queries_ + count_ * width + i, load_some(query + i, width - i) * attention_.scale, width - i);
    const std::int64_t end = attention_.causal ? position + 1 : past_.length;
    rows_[count_++] = {
        .begin = attention_.causal && attention_.window > 0 ? std::max<std::int64_t>(0, end - attention_.window) : 0,
        .end = end,
        .bias = attention_.bias == nullptr ? nullptr : attention_.bias + head * attention_.bias_stride - position,
        .result = attention_.result + (token * view.heads + head) * view.width};
    if (count_ == float_rows) flush();
  }

  void flush() {
    if (count_ > 0) with_rows<float_rows>(count_, [&]<int Rows> { run<Rows>(); });
    count_ = 0;
  }

 private:
  struct Row {
    // The keys that it sees.
    std::int64_t begin;
    std::int64_t end;
    // By key.
    const float* bias;
    float* result;
    float total;
  };

  template <int Rows>
  void run() {
    const std::int64_t first_page = rows_[0].begin / panel;
    const std::int64_t end = rows_[Rows - 1].end;
    for (std::int64_t page = first_page; page * panel < end; ++page) {
      Tile<Rows> tile{};
      add_product<Rows>(tile, queries_, layout_.width, layout_.keys(past_.pages[page], key_head_), layout_.width);
      store_tile<Rows>(tile, scores_ + page * panel, stride_);
    }
    for (int i = 0; i < Rows; ++i) {
      weigh(rows_[i], scores_ + i * stride_, first_page * panel, blocks_of(end, panel) * panel);
    }
    for (std::int64_t part = 0; part < layout_.parts(); ++part) {
      Tile<Rows> tile{};
      for (std::int64_t page = first_page; page * panel < end; ++page) {
        add_product<Rows>(tile, scores_ + page * panel, stride_, layout_.values(past_.pages[page], key_head_, part),
                          std::min(panel, end - page * panel));
      }
      store_scaled<Rows>(tile, layout_.width - part * panel,
                         [&](int i) { return std::pair(rows_[i].result + part * panel, 1 / rows_[i].total); });
    }
  }

  // Turns scores into weights, of which the largest is 1 and those of unseen keys are 0.
  static void weigh(Row& row, float* scores, std::int64_t begin, std::int64_t end) {
    constexpr float unseen = -std::numeric_limits<float>::infinity();
    if (row.bias != nullptr) {
      for (std::int64_t key = row.begin; key < row.end; ++key) scores[key] += row.bias[key];
    }
    std::fill(scores + begin, scores + row.begin, unseen);
    std::fill(scores + row.end, scores + end, unseen);
    Floats tops = all(unseen);
    for (std::int64_t key = begin; key < end; key += lanes) tops = larger(tops, load(scores + key));
    const float top = largest_of(tops);
    Floats total = all(0);
    for (std::int64_t key = begin; key < end; key += lanes) {
      const Floats weight = softmax_weight(load(scores + key) - top);
      store(scores + key, weight);
      total += weight;
    }
    row.total = sum_of(total);
  }

  const Attention& attention_;
  const Pages& past_;
  PageLayout layout_;
  std::int64_t key_head_;
  std::int64_t stride_ = 0;
  float* scores_ = nullptr;
  float* queries_ = nullptr;
  std::array<Row, float_rows> rows_{};
  std::int64_t count_ = 0;
};

// Leaves `past` with pages of its own for `added` more tokens.
void make_room(Pages& past, std::int64_t added, std::int64_t page_size) {
  if (past.length % panel != 0 && past.pages.back().use_count() > 1) {
    const Page shared = std::exchange(past.pages.back(), aligned<float>(page_size));
    std::copy_n(shared.get(), page_size, past.pages.back().get());
  }
  past.length += added;
  while (std::ssize(past.pages) * panel < past.length) past.pages.push_back(aligned<float>(page_size));
}

}  // namespace

void append_pages(std::span<const Share> shares, const HeadsView& keys, const HeadsView& values, Parallel parallel) {
  const PageLayout layout{keys.width};
  std::vector<Stretch> stretches;
  std::int64_t start = 0;
  for (const Share& share : shares) {
    share.past->heads = keys.heads;
    make_room(*share.past, share.tokens, keys.heads * layout.head_size());
    // One for each page, counted in the sequence's own positions.
    const std::int64_t first = share.past->length - share.tokens;
    for (std::int64_t begin = first; begin < share.past->length; begin = stretches.back().end) {
      stretches.push_back({&share, start - first, begin, std::min(share.past->length, (begin / panel + 1) * panel)});
    }
    start += share.tokens;
  }
  parallel(std::ssize(stretches), [&](std::int64_t task) {
    const auto [share, offset, begin, end] = stretches[task];
    const Page& page = share->past->pages[begin / panel];
    if (begin % panel == 0 && (end - begin < panel || keys.width % panel != 0)) {
      std::fill_n(page.get(), keys.heads * layout.head_size(), 0.0F);
    }
    for (std::int64_t position = begin; position < end; ++position) {
      for (std::int64_t head = 0; head < keys.heads; ++head) {
        const float* key = keys.at(offset + position, head);
        float* column = layout.keys(page, head) + position % panel;
        for (std::int64_t i = 0; i < keys.width; ++i) column[i * panel] = key[i];
        const float* value = values.at(offset + position, head);
        for (std::int64_t i = 0; i < keys.width; i += lanes) {
          store(layout.values(page, head, i / panel) + position % panel * panel + i % panel,
                load_some(value + i, keys.width - i));
        }
      }
    }
  });
}

void attend_to_pages(std::span<const Share> shares, const Attention& attention, Parallel parallel) {
  constexpr std::int64_t tokens_a_task = 96;
  std::vector<Stretch> stretches;
  std::int64_t start = 0;
  for (const Share& share : shares) {
    for (std::int64_t begin = 0; begin < share.tokens; begin += tokens_a_task) {
      stretches.push_back({&share, start, begin, std::min(share.tokens, begin + tokens_a_task)});
    }
    start += share.tokens;
  }
  const std::int64_t key_heads = shares.front().past->heads;
  const std::int64_t group = attention.queries.heads / key_heads;
  parallel(std::ssize(stretches) * key_heads, [&](std::int64_t task) {
    const auto [share, offset, begin, end] = stretches[task / key_heads];
    const std::int64_t key_head = task % key_heads;
    const std::int64_t first_position = attention.causal ? share->past->length - share->tokens : 0;
    QueryTile tile(attention, *share->past, key_head);
    for (std::int64_t token = begin; token < end; ++token) {
      for (std::int64_t i = 0; i < group; ++i) tile.add(offset + token, key_head * group + i, first_position + token);
    }
    tile.flush();
  });
}

}  // namespace evenhand::kernels
