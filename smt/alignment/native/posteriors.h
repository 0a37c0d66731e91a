// The link posteriors of one sentence pair in one direction, under the diagonal model or the HMM.
//
// Reset a `Trellis`, fill in `emission` and `null_emission`, call `infer`, and read `posterior` and
// `null_posterior`. A trellis keeps its buffers, so reuse it from one sentence pair to the next.
#pragma once

#include "common/views.h"
#include "lanes.h"

namespace smt {

constexpr int kLongestSentence = 400;
// Jump tables run from -kJumpReach to kJumpReach, which leaves room for whole vectors.
constexpr int kJumpReach = kLongestSentence + 2 * kLanes;
constexpr int kJumpCount = 2 * kJumpReach + 1;

// Counts are fixed-point, so that their sums do not depend on where shards are cut.
constexpr float kCountUnit = 1 << 24;
inline int64_t to_fixed(float count) { return static_cast<int64_t>(count * kCountUnit); }

// The matrix of jump weights between positions. A weight depends only on the distance, so all
// sentences share one table, which holds the weights at every shift as aligned vectors.
class JumpMatrix {
 public:
  // With a `sign` of -1, the matrix is transposed.
  JumpMatrix(View<float> jumps, int sign);

  // Lane l of element d weighs a jump of d + l positions. d may be negative.
  const Lanes* shifted() const { return shifted_.vectors(kFarthest); }

 private:
  static constexpr int kFarthest = kLongestSentence + kLanes;
  Matrix shifted_;
};

struct PositionModel {
  float null_probability;
  float tension;      // How strongly the diagonal model favours the diagonal.
  View<float> jumps;  // The HMM's unnormalised jump weights. If empty, the diagonal model applies.
  JumpMatrix ahead{jumps, 1}, back{jumps, -1};
};

// The statistics that update a position model, as the posteriors observe them and as the model
// expects them. The HMM has a count for each jump. The diagonal model uses only element 0, for the
// distance of links from the diagonal.
struct PositionCounts {
  std::vector<int64_t> observed = std::vector<int64_t>(kJumpCount);
  std::vector<int64_t> expected = std::vector<int64_t>(kJumpCount);
};

// The matrices have a row for each generated word, and a column for each position. Position 0 is
// the start of the sentence, which generates nothing, and the given word i has position i + 1.
struct Trellis {
  int rows = 0, given_words = 0;
  Matrix emission, posterior;
  std::vector<float> null_emission, null_posterior;

  void reset(int generated, int given) {
    rows = generated;
    given_words = given;
    emission.reset(rows, given + 1);
    posterior.resize(rows, given + 1);
    null_emission.resize(rows);
    null_posterior.resize(rows);
  }

  // Computes the posteriors, and adds to `counts` unless it is null.
  void infer(const PositionModel& model, PositionCounts* counts);

  // The working memory of `infer`.
  struct {
    Matrix mass, leaving, arriving, by_position, by_jump;
    std::vector<float> scales;
  } work;
};

}  // namespace smt
