// The cells of a shard of the corpus, which hold emission probabilities until the E-step replaces
// them by expected counts.
//
// Inference goes through the cells sentence by sentence, whereas `look_up` and `counts` go through
// them word by word. For one source word at a time, a dense array over the target words takes the
// place of a hash table. The model's word pairs are therefore read in order, and are never held.
#pragma once

#include <sys/mman.h>

#include "common/prefetch.h"
#include "cooccurrences.h"
#include "pair_counts.h"

namespace smt {

// A link of a source token. Most links have a negligible count, so the others move to the front of
// the token's cells. Unless they fill the cells, a `LinkCount` with no counts ends them.
struct LinkCount {
  static constexpr int kCountBits = 26;
  static constexpr uint32_t kCountMask = (1 << kCountBits) - 1;
  uint64_t bits;

  static LinkCount of(uint64_t position, uint64_t forward, uint64_t reverse) {
    return {position << 2 * kCountBits | (forward & kCountMask) << kCountBits |
            (reverse & kCountMask)};
  }

  size_t position() const { return bits >> 2 * kCountBits; }  // In the target sentence.
  int64_t forward() const { return bits >> kCountBits & kCountMask; }
  int64_t reverse() const { return bits & kCountMask; }
};

union Cell {
  float emission[2];  // By direction.
  LinkCount link;
};

// Word pairs, sorted by source word, with a probability or a count for each direction.
struct WordPairs {
  View<int32_t> source, target;
  View<float> value[2];
};

class Cells {
 public:
  const RaggedView<> source, target;

  // All emissions start at 0. The texts must outlive the cells.
  Cells(RaggedView<> source, RaggedView<> target, size_t target_words)
      : source(source), target(target), index_(source, target), target_words_(target_words) {
    // Unlike a vector, a mapping is zeroed only once, and is sure to go back to the system.
    void* memory = mmap(nullptr, bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    madvise(memory, bytes(), MADV_HUGEPAGE);
#endif
    cells_ = static_cast<Cell*>(memory);
  }

  Cells(const Cells&) = delete;
  ~Cells() { munmap(cells_, bytes()); }

  void make_uniform() { std::fill_n(cells_, index_.cell_count(), Cell{{1, 1}}); }

  // Gives the cells of these word pairs their emissions. All pairs of a source word come together.
  void look_up(const WordPairs& pairs) {
    std::vector<Cell> row(target_words_ + 1);
    Cell* by_target = &row[1];  // An unknown word has the id -1.
    for (size_t begin = 0, end; begin < pairs.source.size; begin = end) {
      const int32_t word = pairs.source[begin];
      end = end_of_row(pairs.source, begin);
      if (!index_.of(word).size) continue;
      for (size_t pair = begin; pair < end; ++pair)
        by_target[pairs.target[pair]] = {{pairs.value[0][pair], pairs.value[1][pair]}};
      for_each_occurrence(word, kWholeRow, [&](Cell* cells, View<int32_t> targets) {
        for (size_t j = 0; j < targets.size; ++j) cells[j] = by_target[targets[j]];
      });
      for (size_t pair = begin; pair < end; ++pair) by_target[pairs.target[pair]] = {};
    }
  }

  // Calls visit(pair, cells) for each sentence pair that can be aligned.
  template <class Visit>
  void for_each_pair(Visit visit) {
    Cell* cells = cells_;
    for (size_t pair = 0; pair < source.size(); ++pair) {
      if (!can_align(source[pair], target[pair])) continue;
      visit(pair, cells);
      cells += source[pair].size * target[pair].size;
    }
  }

  // Sums the counts by word pair, for the source words from `begin` to `end`. The text must have no
  // unknown words.
  std::vector<PairCount> counts(int32_t begin, int32_t end) const {
    std::vector<PairCount> pairs;
    RowSums row(target_words_);
    for (int32_t word = begin; word < end; ++word) {
      for_each_occurrence(word, kStartOfRow, [&](const Cell* cells, View<int32_t> targets) {
        for (const Cell& cell : View<Cell>{cells, targets.size}) {
          if (!cell.link.bits) break;
          row.add(targets[cell.link.position()], cell.link.forward(), cell.link.reverse());
        }
      });
      row.end_row(word, pairs);
    }
    return pairs;
  }

 private:
  size_t bytes() const { return (index_.cell_count() + 1) * sizeof(Cell); }

  // Most rows are short, so the search starts with short steps.
  static size_t end_of_row(View<int32_t> words, size_t begin) {
    size_t reach = 16;
    while (begin + reach < words.size && words[begin + reach] == words[begin]) reach *= 2;
    const int32_t* limit = words.begin() + std::min(begin + reach, words.size);
    return std::upper_bound(words.begin() + begin, limit, words[begin]) - words.begin();
  }

  // How many cache lines of a token's cells to load early.
  static constexpr int kWholeRow = 6, kStartOfRow = 2;

  template <class Visit>
  void for_each_occurrence(int32_t word, int lines, Visit visit) const {
    constexpr int kAhead = 8, kLine = 64;
    const Occurrence* last = index_.all().end() - 1;
    for (const Occurrence& occurrence : index_.of(word)) {
      const Occurrence& later = (&occurrence)[std::min<ptrdiff_t>(kAhead, last - &occurrence)];
      const auto* cells = reinterpret_cast<const char*>(cells_ + later.first_cell);
      const auto* targets = reinterpret_cast<const char*>(index_.targets(later).data);
      for (int line = 0; line < lines; ++line) load_early(cells + kLine * line);
      for (int line = 0; line < 3; ++line) load_early(targets + kLine * line);
      visit(cells_ + occurrence.first_cell, index_.targets(occurrence));
    }
  }

  Cooccurrences index_;
  size_t target_words_;
  Cell* cells_;
};

}  // namespace smt
