// The weighted distortion and reordering scores of a join.
//
// These features score the step from one phrase to the next, as they do in a stack search. A join
// adds one such step: the seam between the last phrase of its first part and the first phrase of
// its second part. The orientation at the seam depends only on whether these two phrases touch the
// place where the two parts meet in the source.
#pragma once

#include "chart/grammar.h"

namespace smt {

class Seams {
 public:
  explicit Seams(const System& system)
      : distortion_weight_(system.distortion_weight()),
        hierarchical_(system.reordering.hierarchical) {}

  float between(const Option& last, const Option& next, const Split& split) const {
    const bool inverted = split.is_inverted();
    const bool leaves_edge = touches(last.span, split.first, inverted);
    const bool enters_edge = touches(next.span, split.second, !inverted);
    const bool both = leaves_edge && enters_edge;
    return last.forward[orientation(inverted, hierarchical_ ? leaves_edge : both)] +
           next.backward[orientation(inverted, hierarchical_ ? enters_edge : both)] -
           distortion_weight_ * std::abs(next.span.start - last.span.stop);
  }

  // The two shares of a seam's score, for a part that covers `part`. In a hierarchical model they
  // add up to between(). Otherwise each assumes that the other phrase touches the meeting place.
  float leaving(const Option& last, Span part, bool inverted) const {
    return last.forward[orientation(inverted, touches(last.span, part, inverted))] -
           distortion_weight_ * std::abs(last.span.stop - (inverted ? part.start : part.stop));
  }
  float entering(const Option& next, Span part, bool inverted) const {
    return next.backward[orientation(inverted, touches(next.span, part, !inverted))] -
           distortion_weight_ * std::abs(next.span.start - (inverted ? part.stop : part.start));
  }

  float at_start(const Option& first) const { return entering(first, Span{}, false); }

  // What the two outer seams of a part are expected to add, in a sentence of `length` words.
  float expected_entering(const Option& first, Span part, int32_t length) const {
    const float straight = entering(first, part, false);
    return part.stop < length ? expected(straight, entering(first, part, true)) : straight;
  }
  float expected_leaving(const Option& last, Span part, int32_t length) const {
    const float straight = part.stop < length ? leaving(last, part, false) : 0;
    return part.start > 0 ? expected(straight, leaving(last, part, true)) : straight;
  }

 private:
  // The better kind of join is the likelier one.
  static float expected(float straight, float inverted) {
    return 0.7f * std::max(straight, inverted) + 0.3f * std::min(straight, inverted);
  }

  static bool touches(Span phrase, Span part, bool at_start) {
    return at_start ? phrase.start == part.start : phrase.stop == part.stop;
  }

  static Orientation orientation(bool inverted, bool adjacent) {
    return inverted ? (adjacent ? kSwap : kLeft) : (adjacent ? kMonotone : kRight);
  }

  float distortion_weight_;
  bool hierarchical_;
};

}  // namespace smt
