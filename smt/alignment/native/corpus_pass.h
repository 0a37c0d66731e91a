// One pass over a corpus in both directions at once, to count or to link.
#pragma once

#include <array>

#include "posteriors.h"

namespace smt {

struct AlignmentModel {
  PairTable& pairs;
  std::array<View<float>, 2> null_emission;  // By generated word.
  std::array<PositionModel, 2> position;
};

struct Expectations {
  std::array<std::vector<int64_t>, 2> null_counts;
  std::array<PositionCounts, 2> position;
};

// Words that the model has not seen have the id -1.
class PairInference {
 public:
  std::array<Trellis, 2> trellis;
  std::array<double, 2> log_likelihood{};

  void run(const AlignmentModel& model, View<int32_t> source, View<int32_t> target,
           std::array<PositionCounts, 2>& counts) {
    generated_ = {target, source};
    const int columns = source.size, rows = target.size;
    trellis[kForward].resize(rows, columns);
    trellis[kReverse].resize(columns, rows);
    entries_.resize(rows * columns);
    for (int32_t word : source) model.pairs.prefetch(pack(word, target[0]));
    for (int j = 0; j < rows; ++j) {
      for (int i = 0; i < columns; ++i) {
        if (j + 1 < rows) model.pairs.prefetch(pack(source[i], target[j + 1]));
        const auto* entry = entries_[j * columns + i] =
            model.pairs.find(pack(source[i], target[j]));
        const float floor = source[i] < 0 || target[j] < 0 ? kUnseenWord : kUnseenPair;
        trellis[kForward].emission[j * columns + i] =
            floor + (entry ? entry->probability[kForward] : 0);
        trellis[kReverse].emission[i * rows + j] =
            floor + (entry ? entry->probability[kReverse] : 0);
      }
    }
    for (const Direction direction : {kForward, kReverse}) {
      for (size_t at = 0; at < generated_[direction].size; ++at) {
        const int32_t word = generated_[direction][at];
        trellis[direction].null_emission[at] =
            word < 0 ? kUnseenWord : kUnseenPair + model.null_emission[direction][word];
      }
      log_likelihood[direction] =
          trellis[direction].infer(model.position[direction], counts[direction]);
    }
  }

  float posterior(Direction direction, int source, int target) const {
    const Trellis& own = trellis[direction];
    return own.posterior[direction == kForward ? target * own.columns + source
                                               : source * own.columns + target];
  }

  // With `agree`, a link counts as much as both directions believe in it (Liang et al. 2006), and
  // that count is stored for the forward direction only.
  void count(bool agree, Expectations& totals) {
    const int columns = trellis[kForward].columns, rows = trellis[kForward].rows;
    for (int j = 0; j < rows; ++j) {
      for (int i = 0; i < columns; ++i) {
        PairTable::Entry* entry = entries_[j * columns + i];
        const float forward = posterior(kForward, i, j), reverse = posterior(kReverse, i, j);
        if (agree) {
          add(entry, kForward, forward * reverse);
          trellis[kForward].null_posterior[j] *= 1 - reverse;
          trellis[kReverse].null_posterior[i] *= 1 - forward;
        } else {
          add(entry, kForward, forward);
          add(entry, kReverse, reverse);
        }
      }
    }
    for (const Direction direction : {kForward, kReverse})
      for (size_t at = 0; at < generated_[direction].size; ++at)
        totals.null_counts[direction][generated_[direction][at]] +=
            to_fixed(trellis[direction].null_posterior[at]);
  }

 private:
  static constexpr float kUnseenPair = 1e-10f, kUnseenWord = 1e-5f, kNegligibleCount = 1e-5f;

  static void add(PairTable::Entry* entry, Direction direction, float count) {
    if (count > kNegligibleCount && entry)
      entry->count[direction].fetch_add(to_fixed(count), std::memory_order_relaxed);
  }

  std::array<View<int32_t>, 2> generated_;
  std::vector<PairTable::Entry*> entries_;
};

constexpr size_t kShardSentences = 256;

inline bool can_align(View<int32_t> source, View<int32_t> target) {
  return std::min(source.size, target.size) > 0 &&
         std::max(source.size, target.size) <= kLongestSentence;
}

// Pair counts go into the model's table.
inline Expectations expect(const AlignmentModel& model, RaggedView<> source, RaggedView<> target,
                           bool agree, int threads) {
  Expectations sum;
  for (int direction : {kForward, kReverse})
    sum.null_counts[direction].resize(model.null_emission[direction].size);
  std::vector<Expectations> by_worker(threads, sum);
  parallel_shards(source.size(), kShardSentences, threads,
                  [&](size_t begin, size_t end, int worker) {
                    PairInference inference;
                    for (size_t pair = begin; pair < end; ++pair) {
                      if (!can_align(source[pair], target[pair])) continue;
                      inference.run(model, source[pair], target[pair], by_worker[worker].position);
                      inference.count(agree, by_worker[worker]);
                    }
                  });
  auto add = [](std::vector<int64_t>& total, const std::vector<int64_t>& part) {
    for (size_t at = 0; at < total.size(); ++at) total[at] += part[at];
  };
  for (const Expectations& part : by_worker) {
    for (int direction : {kForward, kReverse}) {
      add(sum.null_counts[direction], part.null_counts[direction]);
      add(sum.position[direction].observed, part.position[direction].observed);
      add(sum.position[direction].expected, part.position[direction].expected);
    }
  }
  return sum;
}

struct Predictions {
  // For each generated word of the corpus, the position of its likeliest source, or -1 for NULL.
  std::array<std::vector<int32_t>, 2> best;
  // The links whose mean posterior reaches the threshold.
  RaggedVector<> source_links, target_links;
};

inline Predictions predict(const AlignmentModel& model, RaggedView<> source, RaggedView<> target,
                           float threshold, int threads) {
  Predictions all;
  all.best[kForward].assign(target.values.size, -1);
  all.best[kReverse].assign(source.values.size, -1);
  std::vector<Predictions> shards(source.size() / kShardSentences + 1);
  parallel_shards(source.size(), kShardSentences, threads, [&](size_t begin, size_t end, int) {
    PairInference inference;
    std::array<PositionCounts, 2> unused;
    Predictions& shard = shards[begin / kShardSentences];
    for (size_t pair = begin; pair < end; ++pair) {
      if (can_align(source[pair], target[pair])) {
        inference.run(model, source[pair], target[pair], unused);
        for (const Direction direction : {kForward, kReverse}) {
          const Trellis& trellis = inference.trellis[direction];
          int32_t* best =
              &all.best[direction][(direction == kForward ? target : source).offsets[pair]];
          for (int j = 0; j < trellis.rows; ++j) {
            const float* row = &trellis.posterior[j * trellis.columns];
            const float* top = std::max_element(row, row + trellis.columns);
            if (*top > trellis.null_posterior[j]) best[j] = top - row;
          }
        }
        for (size_t i = 0; i < source[pair].size; ++i) {
          for (size_t j = 0; j < target[pair].size; ++j) {
            if (inference.posterior(kForward, i, j) + inference.posterior(kReverse, i, j) <
                2 * threshold)
              continue;
            shard.source_links.values.push_back(i);
            shard.target_links.values.push_back(j);
          }
        }
      }
      shard.source_links.end_row();
      shard.target_links.end_row();
    }
  });
  for (const Predictions& shard : shards) {
    all.source_links.append(shard.source_links);
    all.target_links.append(shard.target_links);
  }
  return all;
}

}  // namespace smt
