// Each token's factor in the lexical weights of a pair, from the links of the training pairs.
//
// LinkCounts views the arrays of ../aligned/link_counts.py, and set_costs() fills in a pair. The
// factor of e is the mean w(e|f) of its links, or else w(e|NULL). A link that training never saw
// counts as seen once.
#pragma once

#include <cmath>

#include "pairs.h"

namespace smt {

struct LinkCounts {
  View<uint64_t> keys;  // Sorted.
  View<uint32_t> counts;
  View<int64_t> totals;  // For each side: its tokens, and its unlinked tokens.

  void set_costs(Pair& pair) const {
    struct Links {
      double weights = 0;
      int count = 0;
    };
    std::vector<Links> links[2] = {std::vector<Links>(pair.source.size()),
                                   std::vector<Links>(pair.target.size())};
    for (const auto& [f, e] : pair.links) {
      const uint32_t source = class_of(pair.source.codes[f]);
      const uint32_t target = class_of(pair.target.codes[e]);
      const float together = std::max(count(source, target), 1.0f);
      links[0][f].weights += together / (count(kAny, target) + 1);
      links[1][e].weights += together / (count(source, kAny) + 1);
      ++links[0][f].count, ++links[1][e].count;
    }
    for (const int side : {0, 1}) {
      PairSide& words = side ? pair.target : pair.source;
      for (int32_t at = 0; at < words.size(); ++at) {
        const auto [weights, linked] = links[side][at];
        const double factor = linked ? weights / linked : null_weight(side, words.codes[at]);
        const double units = std::nearbyint(-kCostUnitsInANat * std::log(factor));
        words.tokens[at].cost = units > 0 ? std::min(units, 255.0) : 0;
      }
    }
  }

 private:
  static constexpr uint32_t kAny = 0, kNone = 1;

  float count(uint32_t source, uint32_t target) const {
    const uint64_t key = uint64_t{source} << 32 | target;
    const uint64_t* found = std::lower_bound(keys.begin(), keys.end(), key);
    return found != keys.end() && *found == key ? counts[found - keys.begin()] : 0;
  }

  double null_weight(int side, Code word) const {
    const float unlinked = side ? count(kNone, class_of(word)) : count(class_of(word), kNone);
    return (unlinked + 1) / (totals[2 * side + 1] + 1.0);
  }
};

}  // namespace smt
