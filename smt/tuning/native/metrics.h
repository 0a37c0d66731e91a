// BLEU and chrF from 0 to 100, and their sufficient statistics. All equal sacrebleu's.
#pragma once

#include <array>
#include <cmath>

#include "ngram_matches.h"

namespace smt {

using References = std::vector<View<int32_t>>;

template <class Metric>
using Totals = std::array<double, Metric::kSize>;

template <class Metric>
Totals<Metric> plus(Totals<Metric> totals, const int32_t* statistics, double times = 1) {
  for (int at = 0; at < Metric::kSize; ++at) totals[at] += times * statistics[at];
  return totals;
}

// Over words. Statistics: the two lengths, then the matches and the totals of each order.
class Bleu {
 public:
  static constexpr int kOrder = 4, kSize = 2 + 2 * kOrder;

  explicit Bleu(const References& references) {
    for (const auto words : references) {
      ngrams_.add(words);
      lengths_.push_back(words.size);
    }
  }

  void compare(View<int32_t> words, int32_t* statistics) {
    const int32_t length = statistics[kLength] = words.size;
    statistics[kReferenceLength] =
        *std::min_element(lengths_.begin(), lengths_.end(), [&](int32_t a, int32_t b) {
          return std::pair(std::abs(a - length), a) < std::pair(std::abs(b - length), b);
        });
    for (int n = 0; n < kOrder; ++n) statistics[kTotals + n] = std::max(length - n, 0);
    ngrams_.count_matches(words, statistics + kMatches);
  }

  // With sacrebleu's default smoothing of orders that have no match.
  static double score(const std::array<double, kSize>& totals) {
    if (totals[kMatches] == 0 || totals[kTotals + kOrder - 1] == 0) return 0;
    double product = 1, substitute = 1;
    for (int n = 0; n < kOrder; ++n)
      product *=
          (totals[kMatches + n] ? totals[kMatches + n] : substitute /= 2) / totals[kTotals + n];
    const double ratio = totals[kReferenceLength] / totals[kLength];
    return 100 * std::sqrt(std::sqrt(product)) * (ratio > 1 ? std::exp(1 - ratio) : 1);
  }

  static double reference_words(const std::array<double, kSize>& totals) {
    return totals[kReferenceLength];
  }

 private:
  static constexpr int kLength = 0, kReferenceLength = 1, kMatches = 2, kTotals = 2 + kOrder;

  ReferenceNgrams ngrams_{kOrder};
  std::vector<int32_t> lengths_;
};

// Over characters. Statistics: for each order, the n-grams of the hypothesis, of the reference that
// suits it best, and of both.
class Chrf {
 public:
  static constexpr int kOrder = 6, kSize = 3 * kOrder;

  explicit Chrf(const References& references) : references_(references) {
    for (const auto characters : references) ngrams_.emplace_back(kOrder).add(characters);
  }

  void compare(View<int32_t> characters, int32_t* statistics) {
    double best = -1;
    for (size_t at = 0; at < references_.size(); ++at) {
      int32_t matches[kOrder] = {}, own[kSize];
      ngrams_[at].count_matches(characters, matches);
      for (int n = 0; n < kOrder; ++n) {
        own[3 * n + 1] = std::max<int32_t>(references_[at].size - n, 0);
        own[3 * n] = own[3 * n + 1] ? std::max<int32_t>(characters.size - n, 0) : 0;
        own[3 * n + 2] = matches[n];
      }
      if (const double found = score(plus<Chrf>({}, own)); found > best) {
        best = found;
        std::copy_n(own, kSize, statistics);
      }
    }
  }

  static double score(const std::array<double, kSize>& totals) {
    double precision = 0, recall = 0, orders = 0;
    for (int n = 0; n < kOrder; ++n) {
      if (totals[3 * n] == 0 || totals[3 * n + 1] == 0) continue;
      precision += totals[3 * n + 2] / totals[3 * n];
      recall += totals[3 * n + 2] / totals[3 * n + 1];
      ++orders;
    }
    if (precision == 0) return 0;
    precision /= orders;
    recall /= orders;
    return 100 * ((1 + kBetaSquared) * precision * recall / (kBetaSquared * precision + recall));
  }

  static double reference_words(const std::array<double, kSize>& totals) {
    return totals[1] / kCharactersInWord;
  }

 private:
  static constexpr double kBetaSquared = 4, kCharactersInWord = 4;

  References references_;
  std::vector<ReferenceNgrams> ngrams_;
};

}  // namespace smt
