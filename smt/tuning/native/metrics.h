// BLEU (Papineni et al. 2002) and chrF (Popović 2015), from 0 to 100. The scores and their
// sufficient statistics equal sacrebleu's.
//
// Build a metric from the references of one sentence, and `compare` each hypothesis to get its
// `kSize` statistics. Add up statistics with `plus`, and pass the totals to `score`. The optimisers
// take either class as their template argument `Metric`.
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
  for (int column = 0; column < Metric::kSize; ++column)
    totals[column] += times * statistics[column];
  return totals;
}

// BLEU compares words. Its statistics are the lengths of the hypothesis and of the closest
// reference, then the matching n-grams of each order, then the hypothesis's n-grams of each order.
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

  // An order that has no match is smoothed as sacrebleu does by default.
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

// chrF compares characters. It has three statistics for each order: the n-grams of the hypothesis,
// the n-grams of the reference, and the matches. The reference with the highest score is used.
class Chrf {
 public:
  static constexpr int kOrder = 6, kSize = 3 * kOrder;

  explicit Chrf(const References& references) : references_(references) {
    for (const auto characters : references) ngrams_.emplace_back(kOrder).add(characters);
  }

  void compare(View<int32_t> characters, int32_t* statistics) {
    double best = -1;
    for (size_t reference = 0; reference < references_.size(); ++reference) {
      int32_t matches[kOrder] = {}, candidate[kSize];
      ngrams_[reference].count_matches(characters, matches);
      for (int n = 0; n < kOrder; ++n) {
        candidate[3 * n + 1] = std::max<int32_t>(references_[reference].size - n, 0);
        candidate[3 * n] = candidate[3 * n + 1] ? std::max<int32_t>(characters.size - n, 0) : 0;
        candidate[3 * n + 2] = matches[n];
      }
      if (const double candidate_score = score(plus<Chrf>({}, candidate)); candidate_score > best) {
        best = candidate_score;
        std::copy_n(candidate, kSize, statistics);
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

// chrF weights recall above precision, so padding a poor translation raises it. This variant is for
// tuning. It equals chrF until the output is 5% longer than the reference, and then has a penalty
// that mirrors BLEU's brevity penalty.
class UnpaddedChrf : public Chrf {
 public:
  using Chrf::Chrf;

  static double score(const std::array<double, kSize>& totals) {
    const double ratio = totals[1] > 0 ? totals[0] / totals[1] : 0;
    return Chrf::score(totals) * (ratio > kLongest ? std::exp(kLongest - ratio) : 1);
  }

 private:
  static constexpr double kLongest = 1.05;
};

}  // namespace smt
