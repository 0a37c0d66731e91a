// Aligned sentence pairs, as the memory's kernels see them.
//
// PairArrays views the arrays of `AlignedPairs` in ../aligned/pairs.py, which may be mapped
// from a damaged file. read() checks one pair's values and copies them into a Pair.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "common/coverage.h"
#include "common/hashing.h"
#include "packed_rows.h"
#include "tables/vocabulary.h"

namespace smt {

// A word's code; see ../aligned/word_codes.py. Words that differ only in case have the same
// class, and so do all numbers. A literal is a number or markup, which a translation copies.
using Code = uint64_t;
inline uint32_t class_of(Code code) { return code >> 32; }
inline bool is_literal(Code code) { return code & 1; }
inline bool equal_in_any_case(Code a, Code b) {
  return is_literal(a) ? a == b : class_of(a) == class_of(b);
}

// The key under which an index lists the n-gram of word classes that starts at `words`. Stored
// indexes are laid out by this function: changing it changes their format.
inline uint64_t ngram_key(const Code* words, size_t order) {
  uint64_t key = order;
  for (size_t at = 0; at < order; ++at) key = hash_more(key, class_of(words[at]));
  return key;
}

// Longer pairs have no links, and are never fuzzy matches.
constexpr size_t kLongestAligned = 400;
constexpr float kCostUnitsInANat = 16;

struct PairSide {
  struct Token {
    int16_t first = INT16_MAX, stop = 0;  // The span of the other side that its links cover.
    uint8_t cost = 0;                     // See lexical_costs.h.
    bool is_linked() const { return first < stop; }
  };

  std::vector<Code> codes;
  std::vector<Token> tokens;

  int32_t size() const { return codes.size(); }

  float lexical_weight(Span span) const {
    int sum = 0;
    for (int32_t at = span.start; at < span.stop; ++at) sum += tokens[at].cost;
    return sum / -kCostUnitsInANat;
  }
};

struct Pair {
  PairSide source, target;
  std::vector<std::pair<uint16_t, uint16_t>> links;
  RaggedVector<char> target_words;

  std::string_view target_word(size_t at) const {
    const auto& [letters, offsets] = target_words;
    return {letters.data() + offsets[at], static_cast<size_t>(offsets[at + 1] - offsets[at])};
  }
};

struct SideArrays {
  PackedRows ids;
  View<Code> codes;  // By word.
  Vocabulary words;

  void read_codes(size_t pair, std::vector<Code>& row) const {
    const PackedRow tokens = ids[pair];
    row.resize(tokens.size);
    for (size_t at = 0; at < tokens.size; ++at) row[at] = codes[tokens.below(at, codes.size)];
  }

  void read(size_t pair, PairSide& side) const {
    read_codes(pair, side.codes);
    side.tokens.resize(side.codes.size());
  }

  template <class Visit>
  void for_each_word(size_t pair, Visit visit) const {
    const PackedRow tokens = ids[pair];
    for (size_t at = 0; at < tokens.size; ++at) visit(words[tokens.below(at, words.size())]);
  }

  // The words with a space after each but the last.
  std::string joined(size_t pair) const {
    std::string text;
    for_each_word(pair, [&](std::string_view word) { text.append(word).push_back(' '); });
    if (!text.empty()) text.pop_back();
    return text;
  }
};

struct PairArrays {
  SideArrays source, target;
  PackedRows links;  // A source and a target position in turn.

  size_t size() const { return source.ids.size(); }

  // The tokens' costs are left at 0.
  Pair read(size_t number) const {
    Pair pair;
    source.read(number, pair.source);
    target.read(number, pair.target);
    target.for_each_word(number, [&](std::string_view word) { pair.target_words.add_row(word); });
    auto widen = [](PairSide::Token& token, int16_t position) {
      token.first = std::min(token.first, position);
      token.stop = std::max<int16_t>(token.stop, position + 1);
    };
    const PackedRow ends = links[number];
    for (size_t at = 0; at + 1 < ends.size; at += 2) {
      const auto f = ends.below(at, std::min(pair.source.codes.size(), kLongestAligned));
      const auto e = ends.below(at + 1, std::min(pair.target.codes.size(), kLongestAligned));
      widen(pair.source.tokens[f], e);
      widen(pair.target.tokens[e], f);
      pair.links.emplace_back(f, e);
    }
    return pair;
  }
};

}  // namespace smt
