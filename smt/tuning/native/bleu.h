// BLEU's sufficient statistics, equal to sacrebleu's for text that is already tokenised.
#pragma once

#include <array>
#include <cmath>

#include "hashing.h"
#include "views.h"

namespace smt {

constexpr int kBleuOrder = 4;
// The two lengths, then the matches and the totals of each order: sacrebleu's layout.
constexpr int kHypothesisLength = 0, kReferenceLength = 1, kMatches = 2, kTotals = 2 + kBleuOrder;
constexpr int kStatistics = 2 + 2 * kBleuOrder;
using BleuTotals = std::array<int64_t, kStatistics>;

// From 0 to 100, with sacrebleu's default smoothing of orders that have no match.
inline double bleu(const BleuTotals& totals) {
  if (totals[kMatches] == 0 || totals[kTotals + kBleuOrder - 1] == 0) return 0;
  double product = 1, substitute = 1;
  for (int n = 0; n < kBleuOrder; ++n)
    product *=
        (totals[kMatches + n] ? totals[kMatches + n] : substitute /= 2) / totals[kTotals + n];
  const double ratio = static_cast<double>(totals[kReferenceLength]) / totals[kHypothesisLength];
  return 100 * std::sqrt(std::sqrt(product)) * (ratio > 1 ? std::exp(1 - ratio) : 1);
}

// The references of one sentence, as a trie of their n-grams.
class References {
 public:
  void add(View<int32_t> words) {
    lengths_.push_back(words.size);
    used_.assign(allowed_.size(), 0);
    for (size_t start = 0; start < words.size; ++start) {
      uint32_t ngram = 0;
      for (size_t at = start; at < std::min(words.size, start + kBleuOrder); ++at) {
        ngram = children_.insert(pack(ngram, words[at]), allowed_.size());
        if (ngram == allowed_.size()) {
          allowed_.push_back(0);
          used_.push_back(0);
        }
        allowed_[ngram] = std::max(allowed_[ngram], ++used_[ngram]);
      }
    }
  }

  void compare(View<int32_t> words, int32_t* statistics) {
    const int32_t length = statistics[kHypothesisLength] = words.size;
    statistics[kReferenceLength] =
        *std::min_element(lengths_.begin(), lengths_.end(), [&](int32_t a, int32_t b) {
          return std::pair(std::abs(a - length), a) < std::pair(std::abs(b - length), b);
        });
    for (int n = 0; n < kBleuOrder; ++n) statistics[kTotals + n] = std::max(length - n, 0);
    used_.assign(allowed_.size(), 0);
    for (int32_t start = 0; start < length; ++start) {
      uint32_t ngram = 0;
      for (int n = 0; n < std::min(kBleuOrder, length - start); ++n) {
        ngram = children_.find(pack(ngram, words[start + n]));
        if (ngram == IndexMap::kAbsent) break;
        statistics[kMatches + n] += ++used_[ngram] <= allowed_[ngram];
      }
    }
  }

 private:
  IndexMap children_{256};
  std::vector<int32_t> allowed_{0}, used_, lengths_;
};

}  // namespace smt
