// Training the network on sentences whose words have ranks in the target's order.
//
// The links do not say which tree is right, and no tree may fit them. The trees are therefore
// latent, and judged by Kendall's distance d from the ranks (Neubig et al. 2012). The loss is
//
//   -log(the sum over trees of p(tree)^trust exp(-d(tree))) / trust
//
// With a trust of 1, the network overrules links that it finds unlikely, as it should with wrong
// links. It would also overrule all that it has not learnt yet, so trust must start near 0.
//
// Call add_gradient() for each sentence of a minibatch, and then step().
#pragma once

#include "common/views.h"
#include "marginals.h"
#include "network.h"

namespace smt {

class Learner {
 public:
  Learner(Row* weights, size_t rows)
      : weights_(weights), gradient_(rows), means_(rows), squares_(rows), transposed_(kMatrixRows) {
    transpose();
  }

  const std::vector<Row>& gradient() const { return gradient_; }

  // Returns the loss. Words of equal rank may take either order, and a word whose rank is NaN may
  // stand anywhere.
  float add_gradient(View<Token> tokens, const float* ranks, float trust) {
    if (tokens.size < 2) return 0;
    chart_.lay_out(tokens.size);
    const auto& scores = network_.score(weights_, chart_, tokens.data);
    slopes_ = scores;
    for (ByKind& score : slopes_) score = {trust * score[0], trust * score[1]};
    subtract_distances(ranks, slopes_);
    const float loss = all_.compute(chart_, scores) - fitting_.compute(chart_, slopes_) / trust;
    for (int join = 0; join < chart_.join_count; ++join)
      for (const Kind kind : kKinds)
        slopes_[join][kind] = all_.of_joins()[join][kind] - fitting_.of_joins()[join][kind];
    network_.add_gradient(slopes_, transposed_.data(), gradient_.data());
    return loss;
  }

  // A step of Adam with weight decay, which also clears the gradient.
  SMT_VECTORISED void step(float rate, float decay) {
    constexpr float kMeanMemory = 0.9f, kSquareMemory = 0.99f, kTiny = 1e-12f;
    ++steps_;
    const float size =
        rate * std::sqrt(1 - std::pow(kSquareMemory, steps_)) / (1 - std::pow(kMeanMemory, steps_));
    for (size_t row = 0; row < gradient_.size(); ++row) {
      Row weights = weights_[row], means = means_[row], squares = squares_[row];
      for (int at = 0; at < kWidth; ++at) {
        // Without kTiny, the moments of a rare word would fade into subnormals, which are slow.
        const float slope = gradient_[row][at] + kTiny;
        means[at] += (1 - kMeanMemory) * (slope - means[at]);
        squares[at] += (1 - kSquareMemory) * (slope * slope - squares[at]);
        weights[at] -=
            rate * decay * weights[at] + size * means[at] / (std::sqrt(squares[at]) + 1e-4f);
      }
      weights_[row] = weights, means_[row] = means, squares_[row] = squares;
      gradient_[row] = Row{};
    }
    transpose();
  }

 private:
  void transpose() {
    for (int matrix = 0; matrix < kMatrixRows; matrix += kWidth)
      for (int row = 0; row < kWidth; ++row)
        for (int at = 0; at < kWidth; ++at)
          transposed_[matrix + row][at] = weights_[matrix + at][row];
  }

  // A join costs the pairs of a word of each part that it puts against their ranks.
  void subtract_distances(const float* ranks, std::vector<ByKind>& scores) {
    const int size = chart_.length + 1;
    // Entry (i, j) sums the costs of the pairs of a word before i and a word before j.
    costs_.assign(size * size, {0, 0});
    for (int i = 1; i < size; ++i) {
      ByKind in_row{0, 0};
      for (int j = 1; j < size; ++j) {
        in_row[kStraight] += ranks[i - 1] > ranks[j - 1];
        in_row[kInverted] += ranks[i - 1] < ranks[j - 1];
        for (const Kind kind : kKinds)
          costs_[i * size + j][kind] = costs_[(i - 1) * size + j][kind] + in_row[kind];
      }
    }
    for (const Span& span : chart_.spans)
      for (int split = span.start + 1; split < span.stop; ++split) {
        const ByKind *to_split = &costs_[split * size], *to_start = &costs_[span.start * size];
        for (const Kind kind : kKinds)
          scores[span.join(split)][kind] -= to_split[span.stop][kind] - to_split[split][kind] -
                                            to_start[span.stop][kind] + to_start[split][kind];
      }
  }

  Row* weights_;
  int steps_ = 0;
  std::vector<Row> gradient_, means_, squares_, transposed_;
  Chart chart_;
  Network network_;
  Marginals all_, fitting_;
  std::vector<ByKind> slopes_, costs_;
};

}  // namespace smt
