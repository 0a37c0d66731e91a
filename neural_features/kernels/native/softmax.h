// The softmax over a vocabulary: its normaliser and best words, and in training its loss.
#pragma once

// `width` is a multiple of kLanes. If `shares` is given, it gets exp(score - the highest score).
struct Normaliser {
  float peak, total;
  float log_z() const { return peak + std::log(total); }
};

inline Normaliser normaliser(const float* scores, size_t width, float* shares = nullptr) {
  Floats peaks = repeated(kLowest), totals{};
  for (size_t first = 0; first < width; first += kLanes)
    peaks = larger(peaks, load(scores + first));
  const float peak = highest(peaks);
  for (size_t first = 0; first < width; first += kLanes) {
    const Floats share = exponential(load(scores + first) - peak);
    totals += share;
    if (shares) store(shares + first, share);
  }
  return {peak, sum(totals)};
}

// Keeps the `count` best scores in order. Of equal scores, the first comes first.
inline void find_best(const float* scores, size_t width, size_t count, float* best,
                      int32_t* outputs) {
  std::fill_n(best, count, kLowest);
  for (size_t first = 0; first < width; first += kLanes) {
    if (!any_above(load(scores + first), best[count - 1])) continue;
    for (size_t output = first; output < first + kLanes; ++output) {
      if (!(scores[output] > best[count - 1])) continue;
      size_t rank = count - 1;
      for (; rank && best[rank - 1] < scores[output]; --rank)
        best[rank] = best[rank - 1], outputs[rank] = outputs[rank - 1];
      best[rank] = scores[output], outputs[rank] = output;
    }
  }
}

// The scores of a few rows are made and used up while they are still in the cache.
inline void predict(const PackedLayer& layer, Rows inputs, const Predictions& predictions) {
  const size_t width = rounded_up(layer.outputs, kLanes), count = predictions.count;
  const size_t height = std::min(kBlockRows / 2, inputs.count);
  std::vector<float> buffer(height * width, kLowest);
  const WritableRows scores{buffer.data(), height, width, width};
  for (size_t first = 0; first < inputs.count; first += height) {
    const size_t rows = std::min(height, inputs.count - first);
    multiply_block(layer, inputs, first, rows, {}, scores, 0);
    for (size_t row = 0; row < rows; ++row) {
      predictions.log_z[first + row] = normaliser(scores[row], width).log_z();
      if (!count) continue;
      std::fill_n(scores[row], predictions.first_output, kLowest);
      find_best(scores[row], width, count, predictions.scores + (first + row) * count,
                predictions.outputs + (first + row) * count);
    }
  }
}

// Replaces the scores by the gradient of the summed loss, and returns that loss. A row's loss is
// its label-smoothed cross-entropy. With two views, whose softmaxes are p and q, each row also pays
// consistency × (KL(p‖q) + KL(q‖p)) / 4, as in R-Drop (Liang et al. 2021).
//
// The width of the scores is a multiple of kLanes. Beyond the classes, the bias is very low.
template <class T>
[[gnu::flatten]] double loss_and_gradient(const Loss<T>& loss, float* by_bias) {
  const size_t width = loss.scores.width, height = loss.scores.count / loss.views;
  const float spread = loss.smoothing / loss.classes, pull = loss.consistency / 2;
  std::vector<float> buffer(5 * width);
  const WritableRows scores{&buffer[0], 2, width, width};
  const WritableRows shares{&buffer[2 * width], 2, width, width};
  float* wanted = &buffer[4 * width];
  std::fill_n(wanted, loss.classes, spread);
  double total = 0;
  for (size_t row = 0; row < height; ++row) {
    const int64_t label = loss.labels[row];
    if (label < 0) {
      for (size_t view = 0; view < loss.views; ++view)
        std::fill_n(loss.scores[view * height + row], width, T{});
      continue;
    }
    wanted[label] += 1 - loss.smoothing;
    float scale[2] = {}, mean_gap[2] = {};
    for (size_t view = 0; view < loss.views; ++view) {
      const T* given = loss.scores[view * height + row];
      Floats expected{};
      for (size_t first = 0; first < width; first += kLanes) {
        const Floats score = load(given + first) + load(loss.bias + first);
        store(scores[view] + first, score);
        expected += score * load(wanted + first);
      }
      const Normaliser softmax = normaliser(scores[view], width, shares[view]);
      scale[view] = 1 / softmax.total;
      total += softmax.log_z() - sum(expected);
    }
    // The sum of the two divergences is Σ (p - q) × gap, where gap is the scores' difference.
    const size_t last = loss.views - 1;
    for (size_t view = 0; last && view < 2; ++view) {
      Floats sums{};
      for (size_t first = 0; first < width; first += kLanes)
        sums += load(shares[view] + first) *
                (load(scores[view] + first) - load(scores[1 - view] + first));
      mean_gap[view] = sum(sums) * scale[view];
      total += pull * mean_gap[view];
    }
    for (size_t view = 0; view < loss.views; ++view) {
      T* by_scores = loss.scores[view * height + row];
      const size_t other = last - view;
      const float *own_shares = shares[view], *other_shares = shares[other];
      const float *own_scores = scores[view], *other_scores = scores[other];
      for (size_t first = 0; first < width; first += kLanes) {
        const Floats p = load(own_shares + first) * scale[view];
        const Floats q = load(other_shares + first) * scale[other];
        const Floats gap = load(own_scores + first) - load(other_scores + first);
        const Floats gradient =
            p - load(wanted + first) + pull * (p * (gap - mean_gap[view]) + p - q);
        store(by_scores + first, gradient);
        store(by_bias + first, load(by_bias + first) + gradient);
      }
    }
    wanted[label] = spread;
  }
  return total;
}
