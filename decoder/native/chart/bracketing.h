// The trees of finished derivations, found from the order of their phrases.
//
// bracket() reads the phrases in target order, and joins two neighbours as soon as their source
// spans meet. That gives the one tree that the grammar (chart/grammar.h) allows. A stack search can
// also produce orders that have no such tree. The parts that are then left over are joined from
// left to right, although they do not meet.
#pragma once

#include <stdexcept>

#include "common/coverage.h"
#include "common/hashing.h"
#include "common/views.h"

namespace smt {

// The options are the first nodes, and the joins follow. A join that several trees share is listed
// once, after its two parts.
struct Bracketing {
  std::vector<int64_t> first, second;  // Nodes, in target order.
  std::vector<uint8_t> inverted;
  std::vector<int32_t> start, middle, stop;
  std::vector<int32_t> height;  // 1 for a join of two phrases.
  RaggedVector<int64_t> joins;  // Those of each derivation, counted from the first join.
};

// `starts` and `stops` give the source span of each option.
inline Bracketing bracket(View<int32_t> starts, View<int32_t> stops,
                          RaggedView<int64_t> derivations) {
  struct Part {
    uint32_t node;
    Span span;
    int32_t height;
  };
  Bracketing trees;
  IndexMap numbers;
  auto join = [&](const Part& first, const Part& second) {
    const bool inverted = second.span.start < first.span.start;
    const Span span{std::min(first.span.start, second.span.start),
                    std::max(first.span.stop, second.span.stop)};
    const int32_t height = 1 + std::max(first.height, second.height);
    const uint32_t number = numbers.insert(pack(first.node, second.node), trees.first.size());
    if (number == trees.first.size()) {
      trees.first.push_back(first.node);
      trees.second.push_back(second.node);
      trees.inverted.push_back(inverted);
      trees.start.push_back(span.start);
      trees.middle.push_back((inverted ? first : second).span.start);
      trees.stop.push_back(span.stop);
      trees.height.push_back(height);
    }
    trees.joins.values.push_back(number);
    return Part{static_cast<uint32_t>(starts.size + number), span, height};
  };
  auto meet = [](Span a, Span b) { return a.stop == b.start || b.stop == a.start; };
  std::vector<Part> parts;
  for (size_t row = 0; row < derivations.size(); ++row, parts.clear()) {
    for (const size_t option : derivations[row]) {
      if (option >= std::min(starts.size, stops.size))
        throw std::invalid_argument("a derivation has an option that its batch lacks");
      Part part{static_cast<uint32_t>(option), {starts[option], stops[option]}, 0};
      for (; !parts.empty() && meet(parts.back().span, part.span); parts.pop_back())
        part = join(parts.back(), part);
      parts.push_back(part);
    }
    for (size_t at = 1; at < parts.size(); ++at) parts[at] = join(parts[at - 1], parts[at]);
    trees.joins.end_row();
  }
  return trees;
}

}  // namespace smt
