// The spans of a sentence, and the joins that make each span from two shorter ones.
//
// A join puts the words from `start` to `split` and from `split` to `stop` together, either
// straight or inverted. Trees are kept in the normal form of Wu (1997): the right part of a join
// is never itself a join of the same kind. Each order of the words then has at most one tree.
#pragma once

#include <array>
#include <limits>
#include <vector>

namespace smt {

enum Kind { kStraight, kInverted };
constexpr Kind kKinds[] = {kStraight, kInverted};
using ByKind = std::array<float, 2>;
constexpr float kForbidden = -std::numeric_limits<float>::infinity();

inline Kind other_than(Kind kind) { return kind == kStraight ? kInverted : kStraight; }

// Spans are numbered so that each comes after its parts, and the whole sentence comes last.
inline int span_number(int start, int stop) { return stop * (stop + 1) / 2 - start - 1; }
inline int span_count(int length) { return length * (length + 1) / 2; }

struct Span {
  int start, stop;
  int first_join;  // The joins of a span are numbered from here on, by their split.

  int length() const { return stop - start; }
  int join(int split) const { return first_join + split - start - 1; }
  int left(int split) const { return span_number(start, split); }
  int right(int split) const { return span_number(split, stop); }
};

struct Chart {
  std::vector<Span> spans;
  int length = 0, join_count = 0;

  void lay_out(int words) {
    spans.clear();
    length = words, join_count = 0;
    for (int stop = 1; stop <= length; ++stop)
      for (int start = stop - 1; start >= 0; --start) {
        spans.push_back({start, stop, join_count});
        join_count += stop - start - 1;
      }
  }
};

}  // namespace smt
