// Passes over a corpus that run the alignment models of both directions together.
//
// `expect` is the E-step of training, and gives expected counts. `predict` applies a trained
// model, and returns links. Both run a `PairInference` on each sentence pair. Every array of two
// elements is indexed by `Direction`.
#pragma once

#include <array>

#include "cells.h"
#include "common/parallel.h"

namespace smt {

// All of a model but the probabilities of its word pairs.
struct AlignmentModel {
  std::array<View<float>, 2> null_emission;  // By generated word.
  std::array<PositionModel, 2> position;
};

struct Expectations {
  std::array<std::vector<int64_t>, 2> null_counts;
  std::array<PositionCounts, 2> position;
};

// The link posteriors of one sentence pair in both directions. Call `run`, and then read
// `trellis` or call `count`. Words that the model has not seen have the id -1.
class PairInference {
 public:
  std::array<Trellis, 2> trellis;

  // Adds to the counts of the position models in `totals`, unless that is null.
  void run(const AlignmentModel& model, View<int32_t> source, View<int32_t> target,
           const Cell* cells, Expectations* totals) {
    generated_ = {target, source};
    for (const Direction direction : {kForward, kReverse}) {
      for (int32_t word : generated_[direction]) {
        if (word >= 0) load_early(&model.null_emission[direction][word]);
        if (totals) load_early(&totals->null_counts[direction][word]);
      }
    }
    trellis[kForward].reset(target.size, source.size);
    trellis[kReverse].reset(source.size, target.size);
    const size_t stride = kLanes * trellis[kForward].emission.width();
    for (size_t i = 0; i < source.size; ++i, cells += target.size) {
      float* forward = trellis[kForward].emission[0] + i + 1;
      float* reverse = trellis[kReverse].emission[i] + 1;
      const float* floors = &kFloors[source[i] < 0];
      for (size_t j = 0; j < target.size; ++j) {
        load_early(cells + j + kCellsAhead);
        const float floor = floors[target[j] < 0];
        forward[j * stride] = floor + cells[j].emission[kForward];
        reverse[j] = floor + cells[j].emission[kReverse];
      }
    }
    for (const Direction direction : {kForward, kReverse}) {
      for (size_t position = 0; position < generated_[direction].size; ++position) {
        const int32_t word = generated_[direction][position];
        trellis[direction].null_emission[position] =
            word < 0 ? kUnseenWord : kUnseenPair + model.null_emission[direction][word];
      }
      trellis[direction].infer(model.position[direction],
                               totals ? &totals->position[direction] : nullptr);
    }
  }

  // Calls visit(j, forward, reverse) with the two posteriors of each link of source word i.
  template <class Visit>
  void for_each_link(int i, Visit visit) const {
    const size_t stride = kLanes * trellis[kForward].posterior.width();
    const float* forward = trellis[kForward].posterior[0] + i + 1;
    const float* reverse = trellis[kReverse].posterior[i] + 1;
    for (size_t j = 0, targets = trellis[kForward].rows; j < targets; ++j)
      visit(j, forward[j * stride], reverse[j]);
  }

  // Puts the links' expected counts in `cells`, and adds those of NULL to `totals`. With `agree`,
  // a link's count is the product of its two posteriors (Liang et al. 2006).
  void count(bool agree, Cell* cells, Expectations& totals) {
    const int targets = trellis[kForward].rows;
    for (int i = 0; i < trellis[kReverse].rows; ++i, cells += targets) {
      Cell* next = cells;
      if (agree) {
        for_each_link(i, [&](size_t j, float forward, float reverse) {
          const int64_t both = to_fixed(forward * reverse);
          next->link = LinkCount::of(j, both, both);
          next += both > kNegligibleCount;
        });
      } else {
        for_each_link(i, [&](size_t j, float forward, float reverse) {
          next->link = LinkCount::of(j, to_fixed(forward), to_fixed(reverse));
          next += std::max(to_fixed(forward), to_fixed(reverse)) > kNegligibleCount;
        });
      }
      if (next < cells + targets) next->link = {};
    }
    for (const Direction direction : {kForward, kReverse}) {
      // With agreement, a word is unlinked only if no word of the other direction links to it.
      const Trellis &one = trellis[direction], &other = trellis[1 - direction];
      alignas(4 * kLanes) float unlinked[kLanes * vectors_for(kLongestSentence + 1)];
      std::fill_n(unlinked, kLanes * other.posterior.width(), 1.0f);
      for (int row = 0; agree && row < other.rows; ++row)
        for (int k = 0; k < other.posterior.width(); ++k)
          reinterpret_cast<Lanes*>(unlinked)[k] *= 1 - other.posterior.vectors(row)[k];
      for (int row = 0; row < one.rows; ++row)
        totals.null_counts[direction][generated_[direction][row]] +=
            to_fixed(one.null_posterior[row] * unlinked[row + 1]);
    }
  }

 private:
  static constexpr int kCellsAhead = 512;
  static constexpr float kUnseenPair = 1e-10f, kUnseenWord = 1e-5f;
  static constexpr int64_t kNegligibleCount = 1e-4f * kCountUnit;
  // The least probability of a word pair, indexed by how many of its two words are unseen. The
  // floor is highest for two, since an unseen word mostly translates another unseen word.
  static constexpr float kFloors[3] = {kUnseenPair, kUnseenWord, 1e-2f};

  WithoutSubnormals without_subnormals_;
  std::array<View<int32_t>, 2> generated_;
};

// Replaces the emissions in `cells` by expected counts, and returns the other counts.
SMT_VECTORISED __attribute__((flatten)) static Expectations expect(const AlignmentModel& model,
                                                                   Cells& cells, bool agree) {
  Expectations sum;
  for (int direction : {kForward, kReverse})
    sum.null_counts[direction].resize(model.null_emission[direction].size);
  PairInference inference;
  cells.for_each_pair([&](size_t pair, Cell* of_pair) {
    inference.run(model, cells.source[pair], cells.target[pair], of_pair, &sum);
    inference.count(agree, of_pair, sum);
  });
  return sum;
}

struct Predictions {
  // For each generated word of the corpus, the position of its likeliest source, or -1 for NULL.
  std::array<std::vector<int32_t>, 2> best;
  // The links whose posterior, averaged over the two directions, is not negligible, and that
  // average.
  RaggedVector<> source_links;
  std::vector<int32_t> target_links;
  std::vector<float> probabilities;

  void add(const PairInference& inference) {
    constexpr float kNegligible = 0.01f;
    for (const Direction direction : {kForward, kReverse}) {
      const Trellis& trellis = inference.trellis[direction];
      for (int j = 0; j < trellis.rows; ++j) {
        const float* row = trellis.posterior[j] + 1;
        float top = trellis.null_posterior[j];
        int likeliest = -1;
        for (int i = 0; i < trellis.given_words; ++i) {
          likeliest = row[i] > top ? i : likeliest;
          top = std::max(top, row[i]);
        }
        best[direction].push_back(likeliest);
      }
    }
    for (int i = 0; i < inference.trellis[kReverse].rows; ++i) {
      inference.for_each_link(i, [&](size_t j, float forward, float reverse) {
        const float mean = (forward + reverse) / 2;
        if (mean < kNegligible) return;
        probabilities.push_back(std::min(mean, 1.0f));
        source_links.values.push_back(i);
        target_links.push_back(j);
      });
    }
    source_links.end_row();
  }

  // Gives no links to the pairs before `pair` that have not been added.
  void skip_to(size_t pair, const Cells& cells) {
    while (source_links.size() < pair) {
      best[kForward].insert(best[kForward].end(), cells.target[source_links.size()].size, -1);
      best[kReverse].insert(best[kReverse].end(), cells.source[source_links.size()].size, -1);
      source_links.end_row();
    }
  }

  void append(const Predictions& later) {
    auto extend = [](auto& own, const auto& more) {
      own.insert(own.end(), more.begin(), more.end());
    };
    for (int direction : {kForward, kReverse}) extend(best[direction], later.best[direction]);
    source_links.append(later.source_links);
    extend(target_links, later.target_links);
    extend(probabilities, later.probabilities);
  }
};

// The bounds of shards of the corpus that have about `most_cells` cells or fewer, and are many
// enough for the threads.
inline std::vector<size_t> shard_bounds(RaggedView<> source, RaggedView<> target, size_t most_cells,
                                        size_t threads) {
  std::vector<size_t> cells_before{0}, bounds;
  for (size_t pair = 0; pair < source.size(); ++pair)
    cells_before.push_back(cells_before.back() + source[pair].size * target[pair].size);
  const size_t cells = cells_before.back(), count = threads * (cells / (threads * most_cells) + 1);
  for (size_t shard = 0; shard < count; ++shard)
    bounds.push_back(
        std::lower_bound(cells_before.begin(), cells_before.end(), cells * shard / count) -
        cells_before.begin());
  bounds.push_back(source.size());
  bounds.erase(std::unique(bounds.begin(), bounds.end()), bounds.end());
  return bounds;
}

inline Predictions predict(const AlignmentModel& model, const WordPairs& pairs, RaggedView<> source,
                           RaggedView<> target, int threads) {
  constexpr size_t kShardCells = 2'000'000;
  const std::vector<size_t> bounds = shard_bounds(source, target, kShardCells, threads);
  std::vector<Predictions> shards(bounds.size() - 1);
  parallel_for(shards.size(), threads, [&](size_t shard, int) {
    const size_t first = bounds[shard], count = bounds[shard + 1] - first;
    auto rows_of = [&](RaggedView<> text) {
      return RaggedView<>{text.values, {text.offsets.data + first, count + 1}};
    };
    Cells cells(rows_of(source), rows_of(target), model.null_emission[kForward].size);
    cells.look_up(pairs);
    PairInference inference;
    cells.for_each_pair([&](size_t pair, const Cell* of_pair) {
      inference.run(model, cells.source[pair], cells.target[pair], of_pair, nullptr);
      shards[shard].skip_to(pair, cells);
      shards[shard].add(inference);
    });
    shards[shard].skip_to(count, cells);
  });
  Predictions corpus;
  for (const Predictions& shard : shards) corpus.append(shard);
  return corpus;
}

}  // namespace smt
