// Layer normalisation (Ba et al. 2016): (x - mean) / deviation × gain + bias.
//
// A row's width is a multiple of kLanes.
#pragma once

struct Moments {
  float mean, inverse_deviation;
};

template <class T>
inline Moments moments(const T* x, size_t width) {
  constexpr float kEpsilon = 1e-5f;  // As in torch.
  Floats sums{}, squares{};
  for (size_t first = 0; first < width; first += kLanes) sums += load(x + first);
  const float mean = sum(sums) / width;
  for (size_t first = 0; first < width; first += kLanes)
    squares += (load(x + first) - mean) * (load(x + first) - mean);
  return {mean, 1 / std::sqrt(sum(squares) / width + kEpsilon)};
}

template <class T>
[[gnu::flatten]] void normalise(RowsOf<const T> x, const float* gain, const float* bias,
                                RowsOf<T> normed) {
  for (size_t row = 0; row < x.count; ++row) {
    const T* from = x[row];
    T* to = normed[row];
    const Moments of_row = moments(from, x.width);
    for (size_t first = 0; first < x.width; first += kLanes) {
      const Floats standard = (load(from + first) - of_row.mean) * of_row.inverse_deviation;
      store(to + first, standard * load(gain + first) + load(bias + first));
    }
  }
}

template <class T>
[[gnu::flatten]] void normalise_back(RowsOf<const T> x, const float* gain,
                                     RowsOf<const T> by_normed, RowsOf<T> by_x, float* by_gain,
                                     float* by_bias) {
  for (size_t row = 0; row < x.count; ++row) {
    const T *from = x[row], *given = by_normed[row];
    T* to = by_x[row];
    const Moments of_row = moments(from, x.width);
    Floats sums{}, slopes{};
    for (size_t first = 0; first < x.width; first += kLanes) {
      const Floats standard = (load(from + first) - of_row.mean) * of_row.inverse_deviation;
      const Floats gradient = load(given + first), by_standard = gradient * load(gain + first);
      store(by_gain + first, load(by_gain + first) + gradient * standard);
      store(by_bias + first, load(by_bias + first) + gradient);
      sums += by_standard;
      slopes += by_standard * standard;
    }
    const float mean = sum(sums) / x.width, slope = sum(slopes) / x.width;
    for (size_t first = 0; first < x.width; first += kLanes) {
      const Floats standard = (load(from + first) - of_row.mean) * of_row.inverse_deviation;
      const Floats by_standard = load(given + first) * load(gain + first);
      store(to + first, (by_standard - mean - standard * slope) * of_row.inverse_deviation);
    }
  }
}
