// The phrase pairs that agree with one sentence pair's word links, and their orientations.
//
// Call `assign` for each sentence pair, and then `mark_blocks` if the reordering model is
// hierarchical. `for_each_phrase_pair` gives the spans, and `backward` and `forward` classify them.
// As in the literature, `f` is a source position and `e` is a target position.
#pragma once

#include <algorithm>

#include "common/views.h"
#include "tables/reordering.h"

namespace smt {

class SentencePair {
 public:
  void assign(int sources, int targets, View<int32_t> source_links, View<int32_t> target_links) {
    sources_ = sources;
    targets_ = targets;
    cells_.assign((sources + 2) * (targets + 2), 0);
    cell(-1, -1) = cell(sources, targets) = kLink;
    first_ends_.assign(targets + 2, sources);
    last_starts_.assign(targets + 2, 0);
    source_links_before_.assign(sources + 1, 0);
    reach_.assign(targets, {sources, 0, 0, 0});
    for (size_t link = 0; link < source_links.size; ++link) {
      const int f = source_links[link], e = target_links[link];
      cell(f, e) = kLink;
      ++source_links_before_[f + 1];
      reach_[e] = {std::min(reach_[e].start, f), std::max(reach_[e].stop, f + 1),
                   reach_[e].links + 1, 0};
    }
    for (size_t link = 0; link < source_links.size; ++link) {
      Reach& reach = reach_[target_links[link]];
      if (const int offset = source_links[link] - reach.start; offset < 32)
        reach.bits |= 1u << offset;
    }
    for (int f = 0; f < sources; ++f) source_links_before_[f + 1] += source_links_before_[f];
  }

  // A bit for each word of `source` that is linked to the target word. It must hold all such words.
  uint64_t links_of(int e, Span source) const {
    return uint64_t{reach_[e].bits} << ((reach_[e].start - source.start) & 31);
  }

  // Whether each side starts or ends with an unaligned word, as `Evidence` records it.
  uint8_t loose_edges(Span source, Span target) const {
    return (is_unaligned(source.start) | is_unaligned(source.stop - 1)) +
           2 * (!reach_[target.start].links | !reach_[target.stop - 1].links);
  }

  // Calls visit(source span, target span).
  template <class Visit>
  void for_each_phrase_pair(int max_length, Visit visit) const {
    for_each_block(max_length, [&](Span tight, Span loose, Span target) {
      for (int start = std::max(loose.start, tight.stop - max_length); start <= tight.start;
           ++start)
        for (int stop = tight.stop; stop <= std::min(loose.stop, start + max_length); ++stop)
          visit(Span{start, stop}, target);
    });
  }

  // Marks the corners at which blocks end, for the hierarchical orientations. A block is a phrase
  // pair of any length.
  void mark_blocks() {
    for_each_block(std::max(sources_, targets_), [&](Span tight, Span loose, Span target) {
      for (int f = loose.start; f <= tight.start; ++f) cell(f, target.stop - 1) |= kBlockStart;
      for (int f = tight.stop; f <= loose.stop; ++f) cell(f - 1, target.stop - 1) |= kBlockEnd;
      first_ends_[target.stop] = std::min(first_ends_[target.stop], tight.stop - 1);
      if (const int start = std::min(tight.start, sources_ - 2); start >= loose.start)
        last_starts_[target.stop] = std::max(last_starts_[target.stop], start);
    });
  }

  Orientation backward(Span source, Span target) const {
    const int e = target.start - 1;
    if (const auto near = touching(source.start - 1, kBlockEnd, source.stop, kBlockStart, e);
        near != kRight)
      return near;
    return !has_block_before(source, e) && has_block_after(source, e) ? kLeft : kRight;
  }

  // Two oddities are copied from Moses. This function looks at the blocks that end at the next
  // target word, not at the blocks that start there. Both this function and `backward` leave the
  // last source word out when they search for a distant block.
  Orientation forward(Span source, Span target) const {
    const int e = target.stop;
    if (const auto near = touching(source.stop, kBlockStart, source.start - 1, kBlockEnd, e);
        near != kRight)
      return near;
    return !has_block_after(source, e) && has_block_before(source, e) ? kLeft : kRight;
  }

 private:
  static constexpr uint8_t kLink = 1, kBlockStart = 2, kBlockEnd = 4;

  // The source span that a target word's links cover, and the number of those links.
  struct Reach {
    int start, stop, links;
    uint32_t bits;  // A bit for each linked word from `start` on, as far as any phrase reaches.
  };

  uint8_t& cell(int f, int e) { return cells_[(e + 1) * (sources_ + 2) + f + 1]; }
  bool has(uint8_t mark, int f, int e) const {
    return cells_[(e + 1) * (sources_ + 2) + f + 1] & mark;
  }
  bool is_unaligned(int f) const { return source_links_before_[f + 1] == source_links_before_[f]; }

  // Whether a block that ends at the target word `e` lies at a distance from `source`.
  bool has_block_before(Span source, int e) const { return first_ends_[e + 1] < source.start - 1; }
  bool has_block_after(Span source, int e) const { return last_starts_[e + 1] > source.stop; }

  // Returns kMonotone or kSwap if a neighbour touches the phrase pair, and otherwise kRight.
  Orientation touching(int monotone, uint8_t monotone_mark, int swap, uint8_t swap_mark,
                       int e) const {
    const bool straight = has(kLink, monotone, e), crossed = has(kLink, swap, e);
    const bool is_monotone = (straight & !crossed) | has(monotone_mark, monotone, e);
    const bool is_swap = (crossed & !straight) | has(swap_mark, swap, e);
    return is_monotone ? kMonotone : is_swap ? kSwap : kRight;
  }

  // Calls visit(tight, loose, target) for each target span that is part of a phrase pair. `tight`
  // is the smallest source span that covers the target span's links, and it has no other links.
  // `loose` is `tight` with the unaligned words on both sides of it.
  template <class Visit>
  void for_each_block(int max_length, Visit visit) const {
    for (int start = 0; start < targets_; ++start) {
      Span tight{sources_, 0};
      int links = 0;
      for (int e = start; e < std::min(targets_, start + max_length); ++e) {
        tight = {std::min(tight.start, reach_[e].start), std::max(tight.stop, reach_[e].stop)};
        links += reach_[e].links;
        if (links == 0 || tight.length() > max_length ||
            links != source_links_before_[tight.stop] - source_links_before_[tight.start])
          continue;
        Span loose = tight;
        while (loose.start > 0 && is_unaligned(loose.start - 1)) --loose.start;
        while (loose.stop < sources_ && is_unaligned(loose.stop)) ++loose.stop;
        visit(tight, loose, Span{start, e + 1});
      }
    }
  }

  int sources_ = 0, targets_ = 0;
  std::vector<uint8_t> cells_;
  std::vector<int> source_links_before_;
  std::vector<Reach> reach_;
  // By target word, from -1 on: among the blocks that end there, the first source word that ends a
  // block and the last source word that starts a block.
  std::vector<int> first_ends_, last_starts_;
};

}  // namespace smt
