// The network that scores every join of a sentence, and its gradient.
//
// Call score(), and in training then add_gradient(). With x[t] for the vector of token t:
//
//   x[t] = word embedding + ending embedding
//   x[t] += relu(bias + x[t - reach] M0 + x[t] M1 + x[t + reach] M2)      in each layer
//   left(a, b)  = Start[a] + Split[b] + length embedding + max over a <= t < b of InLeft[t]
//   right(b, c) = Stop[c] + length embedding + max over b <= t < c of InRight[t]
//   score(a, b, c, kind) = output[kind] . relu(left(a, b) + right(b, c))
//
// Start, Split and Stop are linear in the two tokens beside a gap. InLeft and InRight are linear
// in one token. A boundary token stands at each end of the sentence.
#pragma once

#include <cstdint>

#include "chart.h"
#include "rows.h"

namespace smt {

struct Token {
  int32_t word, ending;  // Rows of the embeddings.
};
constexpr Token kBoundary{0, 0};
constexpr int32_t kUnknown = 1;

constexpr int kReaches[] = {1, 2, 1}, kLayers = std::size(kReaches), kMargin = 2;
constexpr int kLengths = 16;  // Longer spans share the last length embedding.
enum Role { kStart, kSplit, kStop, kInLeft, kInRight, kRoles };

// Where each part of the weights begins, in rows. Stored parsers have this layout.
constexpr int kLayerMatrices = 0, kRoleMatrices = 3 * kLayers * kWidth;
constexpr int kMatrixRows = kRoleMatrices + (2 * kInLeft + 2) * kWidth;
constexpr int kBiases = kMatrixRows, kLeftLengths = kBiases + kLayers;
constexpr int kRightLengths = kLeftLengths + kLengths, kOutputs = kRightLengths + kLengths;
constexpr int kEmbeddings = kOutputs + 2;

class Network {
 public:
  const std::vector<ByKind>& score(const Row* weights, const Chart& chart, const Token* tokens) {
    weights_ = weights, chart_ = &chart, tokens_ = tokens;
    count_ = chart.length + 2;
    encode();
    describe_spans();
    score_joins();
    return scores_;
  }

  // `slopes` is the derivative of the loss by each score, and `transposed` holds the transpose of
  // each matrix of the weights.
  void add_gradient(const std::vector<ByKind>& slopes, const Row* transposed, Row* gradient) {
    back_through_joins(slopes, gradient);
    back_through_spans(gradient);
    back_through_encoder(transposed, gradient);
  }

 private:
  // A row for each token, with rows of zeros on both sides for the layers to reach into.
  class TokenRows {
   public:
    Row* reset(int count) {
      rows_.assign(count + 2 * kMargin, Row{});
      return at(0);
    }
    Row* at(int token) { return rows_.data() + kMargin + token; }

   private:
    std::vector<Row> rows_;
  };

  // Calls tap(matrix, shift) for each matrix that is applied to the token `shift` places away.
  template <class Tap>
  static void for_each_tap_of_layer(int layer, Tap tap) {
    for (int at = 0; at < 3; ++at)
      tap(kLayerMatrices + (3 * layer + at) * kWidth, (at - 1) * kReaches[layer]);
  }
  // Row i of a role belongs to the gap before word i, or to word i, which is token i + 1.
  template <class Tap>
  static void for_each_tap_of_roles(Tap tap) {
    int matrix = kRoleMatrices;
    for (int role = 0; role < kRoles; ++role)
      for (int shift = role < kInLeft ? 0 : 1; shift < 2; ++shift, matrix += kWidth)
        tap(role, matrix, shift);
  }

  Token token(int at) const { return at == 0 || at == count_ - 1 ? kBoundary : tokens_[at - 1]; }
  static int length_row(const Span& span) { return std::min(span.length(), kLengths) - 1; }

  SMT_VECTORISED void encode() {
    Row* embedded = layers_[0].reset(count_);
    for (int t = 0; t < count_; ++t) {
      embedded[t] = weights_[kEmbeddings + token(t).word];
      embedded[t] += weights_[kEmbeddings + token(t).ending];
    }
    for (int layer = 0; layer < kLayers; ++layer) {
      const Row* input = layers_[layer].at(0);
      Row* output = layers_[layer + 1].reset(count_);
      std::fill_n(output, count_, weights_[kBiases + layer]);
      for_each_tap_of_layer(layer, [&](int matrix, int shift) {
        add_products(Factors::of(input + shift), weights_ + matrix, kWidth, output, count_);
      });
      for (int t = 0; t < count_; ++t)
        for (int at = 0; at < kWidth; ++at)
          output[t][at] = input[t][at] + std::max(output[t][at], 0.0f);
    }
    for (auto& rows : roles_) rows.assign(count_ - 1, Row{});
    for_each_tap_of_roles([&](int role, int matrix, int shift) {
      add_products(Factors::of(layers_[kLayers].at(shift)), weights_ + matrix, kWidth,
                   roles_[role].data(), count_ - 1);
    });
  }

  SMT_VECTORISED void describe_spans() {
    left_.resize(chart_->spans.size());
    right_.resize(chart_->spans.size());
    Row in_left{}, in_right{};
    for (size_t number = 0; number < chart_->spans.size(); ++number) {
      const Span& span = chart_->spans[number];
      // The span before this one is the same without its first word.
      const Row first_left = roles_[kInLeft][span.start],
                first_right = roles_[kInRight][span.start];
      if (span.length() == 1) in_left = first_left, in_right = first_right;
      for (int at = 0; at < kWidth; ++at) {
        in_left[at] = std::max(in_left[at], first_left[at]);
        in_right[at] = std::max(in_right[at], first_right[at]);
      }
      Row left = in_left, right = in_right;
      left += roles_[kStart][span.start];
      left += roles_[kSplit][span.stop];
      left += weights_[kLeftLengths + length_row(span)];
      right += roles_[kStop][span.stop];
      right += weights_[kRightLengths + length_row(span)];
      left_[number] = left, right_[number] = right;
    }
  }

  __attribute__((always_inline)) Row hidden_of(const Span& span, int split) const {
    const Row &left = left_[span.left(split)], &right = right_[span.right(split)];
    Row hidden;
    for (int at = 0; at < kWidth; ++at) hidden[at] = std::max(left[at] + right[at], 0.0f);
    return hidden;
  }

  SMT_VECTORISED void score_joins() {
    scores_.resize(chart_->join_count);
    const Row straight = weights_[kOutputs + kStraight], inverted = weights_[kOutputs + kInverted];
    for (const Span& span : chart_->spans)
      for (int split = span.start + 1; split < span.stop; ++split) {
        const Row hidden = hidden_of(span, split);
        scores_[span.join(split)] = {dot(hidden, straight), dot(hidden, inverted)};
      }
  }

  SMT_VECTORISED void back_through_joins(const std::vector<ByKind>& slopes, Row* gradient) {
    left_slopes_.assign(chart_->spans.size(), Row{});
    right_slopes_.assign(chart_->spans.size(), Row{});
    const Row straight = weights_[kOutputs + kStraight], inverted = weights_[kOutputs + kInverted];
    Row of_straight{}, of_inverted{};
    for (const Span& span : chart_->spans)
      for (int split = span.start + 1; split < span.stop; ++split) {
        const auto [by_straight, by_inverted] = slopes[span.join(split)];
        if (by_straight == 0 && by_inverted == 0) continue;
        const Row hidden = hidden_of(span, split);
        Row slope;
        for (int at = 0; at < kWidth; ++at) {
          of_straight[at] += by_straight * hidden[at];
          of_inverted[at] += by_inverted * hidden[at];
          const float if_active = by_straight * straight[at] + by_inverted * inverted[at];
          slope[at] = hidden[at] > 0 ? if_active : 0;
        }
        left_slopes_[span.left(split)] += slope;
        right_slopes_[span.right(split)] += slope;
      }
    gradient[kOutputs + kStraight] += of_straight;
    gradient[kOutputs + kInverted] += of_inverted;
  }

  SMT_VECTORISED void back_through_spans(Row* gradient) {
    for (auto& rows : role_slopes_) rows.assign(count_ - 1, Row{});
    for (size_t number = 0; number < chart_->spans.size(); ++number) {
      const Span& span = chart_->spans[number];
      role_slopes_[kStart][span.start] += left_slopes_[number];
      role_slopes_[kSplit][span.stop] += left_slopes_[number];
      gradient[kLeftLengths + length_row(span)] += left_slopes_[number];
      role_slopes_[kStop][span.stop] += right_slopes_[number];
      gradient[kRightLengths + length_row(span)] += right_slopes_[number];
    }
    back_through_maxima(kInLeft, left_slopes_);
    back_through_maxima(kInRight, right_slopes_);
  }

  // A span's slope goes to its first word where that word is the maximum, and elsewhere to the
  // span without that word.
  SMT_VECTORISED void back_through_maxima(Role role, const std::vector<Row>& span_slopes) {
    const std::vector<Row>& words = roles_[role];
    maxima_.resize(chart_->length + 1);
    for (int stop = 1; stop <= chart_->length; ++stop) {
      std::fill_n(maxima_[stop].values, kWidth, kForbidden);
      for (int start = stop - 1; start > 0; --start)
        for (int at = 0; at < kWidth; ++at)
          maxima_[start][at] = std::max(maxima_[start + 1][at], words[start][at]);
      Row passed{};
      for (int start = 0; start < stop; ++start) {
        passed += span_slopes[span_number(start, stop)];
        Row taken;
        for (int at = 0; at < kWidth; ++at) {
          taken[at] = words[start][at] > maxima_[start + 1][at] ? passed[at] : 0;
          passed[at] -= taken[at];
        }
        role_slopes_[role][start] += taken;
      }
    }
  }

  SMT_VECTORISED void back_through_encoder(const Row* transposed, Row* gradient) {
    Row* slopes = token_slopes_.reset(count_);
    auto back_through_tap = [&](const Row* input, const Row* output_slopes, int count, int matrix,
                                int shift) {
      add_products(Factors::transposed(input + shift), output_slopes, count, gradient + matrix,
                   kWidth);
      add_products(Factors::of(output_slopes), transposed + matrix, kWidth, slopes + shift, count);
    };
    for_each_tap_of_roles([&](int role, int matrix, int shift) {
      back_through_tap(layers_[kLayers].at(0), role_slopes_[role].data(), count_ - 1, matrix,
                       shift);
    });
    for (int layer = kLayers; layer-- > 0;) {
      const Row *input = layers_[layer].at(0), *output = layers_[layer + 1].at(0);
      Row* active = active_slopes_.reset(count_);
      for (int t = 0; t < count_; ++t) {
        for (int at = 0; at < kWidth; ++at)
          active[t][at] = output[t][at] > input[t][at] ? slopes[t][at] : 0;
        gradient[kBiases + layer] += active[t];
      }
      for_each_tap_of_layer(layer, [&](int matrix, int shift) {
        back_through_tap(input, active, count_, matrix, shift);
      });
    }
    for (int t = 0; t < count_; ++t) {
      gradient[kEmbeddings + token(t).word] += slopes[t];
      gradient[kEmbeddings + token(t).ending] += slopes[t];
    }
  }

  const Row* weights_ = nullptr;
  const Chart* chart_ = nullptr;
  const Token* tokens_ = nullptr;
  int count_ = 0;  // Of tokens, with the two boundaries.
  TokenRows layers_[kLayers + 1], token_slopes_, active_slopes_;
  std::vector<Row> roles_[kRoles], role_slopes_[kRoles];
  std::vector<Row> left_, right_, left_slopes_, right_slopes_, maxima_;
  std::vector<ByKind> scores_;
};

}  // namespace smt
