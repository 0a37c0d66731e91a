// Multi-head attention, softmax(q·k / √d) v, over whole sentences, and its gradient.
//
// Sentences are short and unpadded, so one head of one sentence fits in the first-level cache. The
// attention weights have a row for each key and a lane for each query. A softmax then needs no sum
// across lanes.
#pragma once

constexpr float kAttentionScale = 0.17677670f;  // 1 / √kHeadWidth

// A small matrix, which a swap of the two strides transposes.
struct Strided {
  float* data;
  size_t row_stride, column_stride = 1;

  float* at(size_t row, size_t column = 0) const {
    return data + row * row_stride + column * column_stride;
  }
  Strided transposed() const { return {data, column_stride, row_stride}; }
};

// out = a b, where a is [rows, inner], and `columns` is a multiple of kLanes.
template <class T>
inline void small_product(Strided a, Strided b, size_t rows, size_t inner, size_t columns, T* out,
                          size_t out_stride) {
  constexpr size_t kRows = 4;
  for (size_t first = 0; first < rows; first += kRows) {
    const float* left[kRows];
    for (size_t row = 0; row < kRows; ++row) left[row] = a.at(std::min(first + row, rows - 1));
    for (size_t column = 0; column < columns; column += kLanes) {
      Floats sums[kRows] = {};
      for (size_t step = 0; step < inner; ++step) {
        const Floats right = load(b.at(step) + column);
        for (size_t row = 0; row < kRows; ++row)
          sums[row] += left[row][step * a.column_stride] * right;
      }
      for (size_t row = 0; row < kRows; ++row)
        store(out + std::min(first + row, rows - 1) * out_stride + column, sums[row]);
    }
  }
}

// One head of one sentence, in float.
class Head {
 public:
  // Copies the head's inputs and computes its attention weights.
  template <class T>
  void read(const SentenceAttention<T>& attention, size_t sentence, size_t column) {
    first_query = attention.query_offsets[sentence], first_key = attention.key_offsets[sentence];
    query_count = attention.query_offsets[sentence + 1] - first_query;
    key_count = attention.key_offsets[sentence + 1] - first_key;
    lanes = rounded_up(query_count, kLanes);
    const size_t needed = (3 * lanes + 2 * key_count) * kHeadWidth + 2 * key_count * lanes;
    if (buffer_.size() < needed) buffer_.resize(needed);
    queries = {buffer_.data(), kHeadWidth};
    by_mixed = {queries.at(lanes), kHeadWidth};
    keys = {by_mixed.at(lanes), kHeadWidth};
    values = {keys.at(key_count), kHeadWidth};
    turned = {values.at(key_count), lanes};
    shares = {turned.at(kHeadWidth), lanes};
    by_shares = {shares.at(key_count), lanes};
    copy(attention.queries, first_query, query_count, column, queries);
    copy(attention.memory, first_key, key_count, column, keys);
    copy(attention.memory, first_key, key_count, attention.queries.width + column, values);
    multiply_by_transposed(keys, queries, shares);
    softmax(attention.causal);
  }

  template <class T>
  static void copy(RowsOf<const T> from, size_t first, size_t count, size_t column, Strided to) {
    for (size_t row = 0; row < count; ++row)
      for (size_t lane = 0; lane < kHeadWidth; lane += kLanes)
        store(to.at(row) + lane, load(from[first + row] + column + lane));
  }

  // out = of_keys × of_queries^T
  void multiply_by_transposed(Strided of_keys, Strided of_queries, Strided out) const {
    for (size_t unit = 0; unit < kHeadWidth; ++unit) {
      store(turned.at(unit) + lanes - kLanes, Floats{});
      for (size_t query = 0; query < query_count; ++query)
        turned.at(unit)[query] = of_queries.at(query)[unit];
    }
    small_product(of_keys, turned, key_count, kHeadWidth, lanes, out.data, lanes);
  }

  // Turns the gradient by the attention weights into the gradient by the products q·k.
  void softmax_back() const {
    for (size_t lane = 0; lane < lanes; lane += kLanes) {
      Floats mean{};
      for (size_t key = 0; key < key_count; ++key)
        mean += load(shares.at(key) + lane) * load(by_shares.at(key) + lane);
      for (size_t key = 0; key < key_count; ++key) {
        float* gradient = by_shares.at(key) + lane;
        store(gradient, kAttentionScale * load(shares.at(key) + lane) * (load(gradient) - mean));
      }
    }
  }

  size_t first_query, first_key, query_count, key_count, lanes;
  Strided queries, by_mixed, keys, values, turned, shares, by_shares;

 private:
  void softmax(bool causal) const {
    for (size_t lane = 0; lane < lanes; lane += kLanes) {
      const Floats query = lane_numbers() + float(lane);
      Floats peak = repeated(kLowest), total{};
      for (size_t key = 0; key < key_count; ++key) {
        Floats score = kAttentionScale * load(shares.at(key) + lane);
        if (causal) score = query < float(key) ? repeated(kLowest) : score;
        store(shares.at(key) + lane, score);
        peak = larger(peak, score);
      }
      for (size_t key = 0; key < key_count; ++key) {
        const Floats share = exponential(load(shares.at(key) + lane) - peak);
        store(shares.at(key) + lane, share);
        total += share;
      }
      const Floats scale = 1 / total;
      for (size_t key = 0; key < key_count; ++key)
        store(shares.at(key) + lane, load(shares.at(key) + lane) * scale);
    }
  }

  std::vector<float> buffer_;
};

template <class T>
[[gnu::flatten]] void attend(const SentenceAttention<T>& attention, RowsOf<T> mixed) {
  Head head;
  for (size_t sentence = 0; sentence < attention.sentences; ++sentence)
    for (size_t column = 0; column < mixed.width; column += kHeadWidth) {
      head.read(attention, sentence, column);
      small_product(head.shares.transposed(), head.values, head.query_count, head.key_count,
                    kHeadWidth, mixed[head.first_query] + column, mixed.stride);
    }
}

// The attention weights are computed again, which is quicker than keeping them.
template <class T>
[[gnu::flatten]] void attend_back(const SentenceAttention<T>& attention, RowsOf<const T> by_mixed,
                                  RowsOf<T> by_queries, RowsOf<T> by_memory) {
  Head head;
  const size_t width = by_mixed.width;
  for (size_t sentence = 0; sentence < attention.sentences; ++sentence)
    for (size_t column = 0; column < width; column += kHeadWidth) {
      head.read(attention, sentence, column);
      const size_t queries = head.query_count, keys = head.key_count;
      T* by_keys = by_memory[head.first_key] + column;
      Head::copy(by_mixed, head.first_query, queries, column, head.by_mixed);
      small_product(head.shares, head.by_mixed, keys, queries, kHeadWidth, by_keys + width,
                    by_memory.stride);
      head.multiply_by_transposed(head.values, head.by_mixed, head.by_shares);
      head.softmax_back();
      small_product(head.by_shares, head.queries, keys, queries, kHeadWidth, by_keys,
                    by_memory.stride);
      small_product(head.by_shares.transposed(), head.keys, queries, keys, kHeadWidth,
                    by_queries[head.first_query] + column, by_queries.stride);
    }
}
