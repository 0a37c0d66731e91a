// The bracketing grammar of a chart search (Wu 1997): which spans have cells, and how they join.
//
// A join puts the translations of two neighbouring spans side by side, straight or inverted. Two
// rules keep the chart small.
//
// - The second part of a join, in target order, is never itself a join of the same kind. Each order
//   of phrases then has exactly one tree.
// - An inverted join covers at most `span_limit` words. A wider span is needed only at the start of
//   the sentence, where straight joins glue the narrower spans together.
#pragma once

#include "options/options.h"

namespace smt {

enum class Rule : uint8_t { kStraight, kInverted, kPhrase };

// The two parts of a join, in target order.
struct Split {
  Span first, second;
  Rule rule;

  bool is_inverted() const { return rule == Rule::kInverted; }
};

class Grammar {
 public:
  Grammar(const SentenceOptions& options, int32_t span_limit)
      : options_(options),
        length_(options.length()),
        span_limit_(span_limit),
        widest_(std::min(length_, std::max(span_limit, options.longest_span()))) {}

  size_t cell_count() const { return static_cast<size_t>(widest_ + 1) * length_; }
  size_t cell_of(Span span) const {
    return span.length() > widest_ ? widest_ * length_ + span.stop - 1
                                   : (span.length() - 1) * length_ + span.start;
  }

  bool is_whole(Span span) const { return span.length() == length_; }
  // Whether the span's translation is sure to start the sentence.
  bool starts_sentence(Span span) const {
    return span.start == 0 && (span.stop > span_limit_ || is_whole(span));
  }

  OptionRange phrases_of(Span span) const {
    return span.length() <= options_.longest_span() ? options_.of(span) : OptionRange{};
  }

  template <class Visit>
  void for_each_span(int32_t width, Visit visit) const {
    const int32_t last_start = width > widest_ ? 0 : length_ - width;
    for (int32_t start = 0; start <= last_start; ++start) visit(Span{start, start + width});
  }

  template <class Visit>
  void for_each_split(Span span, Visit visit) const {
    const bool is_narrow = span.length() <= span_limit_;
    if (!is_narrow && span.start > 0) return;
    for (int32_t middle = std::max(span.start + 1, span.stop - widest_); middle < span.stop;
         ++middle) {
      const Span left{span.start, middle}, right{middle, span.stop};
      visit(Split{left, right, Rule::kStraight});
      if (is_narrow && options_.constraints().may_swap(left, right))
        visit(Split{right, left, Rule::kInverted});
    }
  }

 private:
  const SentenceOptions& options_;
  int32_t length_, span_limit_;
  int32_t widest_;  // Of the spans that have a cell wherever they start.
};

}  // namespace smt
