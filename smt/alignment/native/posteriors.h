// Link posteriors for one sentence pair in one direction, under either position model.
#pragma once

#include <cmath>
#include <cstring>

#include "pair_table.h"

namespace smt {

constexpr int kLongestSentence = 400;
constexpr int kLanes = 16;
// Jump tables run from -kJumpReach to kJumpReach, which leaves room for whole vectors.
constexpr int kJumpReach = kLongestSentence + 2 * kLanes;
constexpr int kJumpCount = 2 * kJumpReach + 1;

struct PositionModel {
  float null_probability;
  float tension;      // Of the diagonal model, which applies when there are no jumps.
  View<float> jumps;  // Of the HMM, unnormalised.
};

// What a position model's update needs: a statistic as observed, and as the model expects it.
// For the HMM there is one for each jump; for the diagonal model, only the distance.
struct PositionCounts {
  std::vector<int64_t> observed = std::vector<int64_t>(kJumpCount);
  std::vector<int64_t> expected = std::vector<int64_t>(kJumpCount);
};

// A row for each generated word, a column for each word that may have generated it.
class Trellis {
 public:
  int rows = 0, columns = 0;
  std::vector<float> emission, null_emission, posterior, null_posterior;

  void resize(int generated, int given) {
    rows = generated;
    columns = given;
    emission.resize(rows * columns);
    posterior.resize(rows * columns);
    null_emission.resize(rows);
    null_posterior.resize(rows);
  }

  // Returns the log likelihood.
  double infer(const PositionModel& model, PositionCounts& counts) {
    return model.jumps.size ? forward_backward(model, counts) : diagonal(model, counts);
  }

 private:
  double diagonal(const PositionModel& model, PositionCounts& counts);
  double forward_backward(const PositionModel& model, PositionCounts& counts);

  std::vector<float> mass_, scales_, inverse_norms_, leaving_, arriving_, beta_, spread_, flow_;
  std::vector<float> mirrored_, observed_;
};

}  // namespace smt
