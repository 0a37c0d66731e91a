#include "posteriors.h"

#include <cmath>

#include "common/parallel.h"

namespace smt {
namespace {

// Dyer et al. (2013): p(i | j) is proportional to exp(-tension * |i / I - j / J|).
SMT_VECTORISED
void diagonal(Trellis& trellis, const PositionModel& model, PositionCounts* counts) {
  const int rows = trellis.rows, words = trellis.given_words, width = trellis.emission.width();
  // The prior is a product of a factor of i and a factor of j, on each side of the diagonal.
  enum { kPlace, kRising, kFalling };
  Matrix& factors = trellis.work.by_position;
  factors.reset(3, words + 1);
  const double column_growth = std::exp(1.0 * model.tension / words);
  double power = 1;
  for (int i = 1; i <= words; ++i) {
    factors[kPlace][i] = static_cast<float>(i) / words;
    factors[kRising][i] = power *= column_growth;
    factors[kFalling][i] = 1 / factors[kRising][i];
  }
  const Lanes *places = factors.vectors(kPlace), *rising = factors.vectors(kRising),
              *falling = factors.vectors(kFalling);
  const double row_growth = std::exp(1.0 * model.tension / rows);
  Lanes observed{}, expected{};
  power = 1;
  for (int j = 0; j < rows; ++j) {
    const float place = (j + 1.0f) / rows, up = power *= row_growth, down = 1 / up;
    const Lanes* emission = trellis.emission.vectors(j);
    Lanes* link = trellis.posterior.vectors(j);
    Lanes priors{}, links{}, prior_distances{}, link_distances{}, prior, distance;
    for (int k = 0; k < width; ++k) {
      const Lanes offset = places[k] - place;
      choose(prior, offset, rising[k] * down, falling[k] * up);
      choose(distance, offset, -offset, offset);
      priors += prior;
      prior_distances += prior * distance;
      links += link[k] = prior * emission[k];
      // The fast_align program counts j from 0 here. That keeps the tension lower than maximum
      // likelihood would, which gives better links.
      const Lanes earlier_offset = offset + 1.0f / rows;
      choose(distance, earlier_offset, -earlier_offset, earlier_offset);
      link_distances += link[k] * distance;
    }
    const float inverse_norm = 1 / sum_of(priors);
    const float linked = (1 - model.null_probability) * inverse_norm;
    const float null = model.null_probability * trellis.null_emission[j];
    const float inverse_total = 1 / (linked * sum_of(links) + null), scale = linked * inverse_total;
    for (int k = 0; k < width; ++k) link[k] *= scale;
    trellis.null_posterior[j] = null * inverse_total;
    observed += link_distances * scale;
    expected += prior_distances * inverse_norm;
  }
  if (!counts) return;
  counts->observed[0] += to_fixed(sum_of(observed));
  counts->expected[0] += to_fixed(sum_of(expected));
}

// Computes `kCount` vectors of a product, which share the loads of the weights.
template <int kCount>
SMT_INLINE void multiply_some(const float* weights, int positions, const Lanes* jumps, Lanes* out) {
  constexpr int kSums = kCount > 2 ? 2 : 4;  // Separate sums do not wait for each other.
  Lanes sums[kCount][4] = {};
  for (const float* end = weights + positions; weights < end; weights += 4, jumps -= 4)
#pragma GCC unroll 4
    for (int step = 0; step < 4; ++step)
#pragma GCC unroll 4
      for (int k = 0; k < kCount; ++k)
        sums[k][step % kSums] += weights[step] * jumps[kLanes * k - step];
#pragma GCC unroll 4
  for (int k = 0; k < kCount; ++k) {
    out[k] = sums[k][0] + sums[k][1];
    if (kSums > 2) out[k] += sums[k][2] + sums[k][3];
  }
}

// Sets out[i] to the sum over p of weights[p] times the matrix's weight of the jump from p to i.
// The weights must be 0 beyond the positions.
SMT_INLINE void multiply(const float* weights, int positions, const JumpMatrix& matrix,
                         Lanes* out) {
  const Lanes* jumps = matrix.shifted();
  int left = vectors_for(positions);
  for (; left > 3; left -= 3, jumps += 3 * kLanes, out += 3)
    multiply_some<3>(weights, positions, jumps, out);
  if (left == 3) multiply_some<3>(weights, positions, jumps, out);
  if (left == 2) multiply_some<2>(weights, positions, jumps, out);
  if (left == 1) multiply_some<1>(weights, positions, jumps, out);
}

// The rows of `work.by_position` in the HMM.
enum { kInverseNorms, kBeta, kSpread, kFlow, kPositionRows };

// Vogel et al. (1996), with Och and Ney's NULL states, which remember the last linked position.
// Leaves the scaled forward probabilities of the links in `posterior`.
SMT_VECTORISED
void forward_pass(Trellis& trellis, const PositionModel& model) {
  const int rows = trellis.rows, positions = trellis.given_words + 1;
  const int width = trellis.emission.width();
  auto& work = trellis.work;
  work.by_position.reset(kPositionRows, positions);
  // Each position normalises over the jumps that end at a word of the sentence.
  std::fill_n(work.by_position[kBeta] + 1, trellis.given_words, 1.0f);
  multiply(work.by_position[kBeta], positions, model.back, work.by_position.vectors(kSpread));
  for (int p = 0; p < positions; ++p)
    work.by_position[kInverseNorms][p] =
        (1 - model.null_probability) / work.by_position[kSpread][p];
  const Lanes* inverse_norms = work.by_position.vectors(kInverseNorms);

  // Row j of `mass` holds the forward probability of each position before word j is generated.
  work.mass.resize(rows + 1, positions);
  work.leaving.resize(rows, positions);
  work.scales.resize(rows);
  std::fill_n(work.mass[0], kLanes * width, 0.0f);
  work.mass[0][0] = 1;
  for (int j = 0; j < rows; ++j) {
    const Lanes *before = work.mass.vectors(j), *emission = trellis.emission.vectors(j);
    Lanes *after = work.mass.vectors(j + 1), *leaving = work.leaving.vectors(j);
    Lanes *link = trellis.posterior.vectors(j), links{};
    for (int k = 0; k < width; ++k) leaving[k] = before[k] * inverse_norms[k];
    multiply(work.leaving[j], positions, model.ahead, link);
    for (int k = 0; k < width; ++k) links += link[k] *= emission[k];
    const float null = model.null_probability * trellis.null_emission[j];
    const float scale = work.scales[j] = 1 / (null + sum_of(links));
    for (int k = 0; k < width; ++k) after[k] = (link[k] *= scale) + before[k] * (null * scale);
  }
}

SMT_VECTORISED
void backward_pass(Trellis& trellis, const PositionModel& model) {
  const int rows = trellis.rows, positions = trellis.given_words + 1;
  const int width = trellis.emission.width();
  auto& work = trellis.work;
  // The pass starts with the jump from the last linked position to the end of the sentence.
  const float* jump = model.jumps.data + kJumpReach;
  float ending = 0;
  for (int p = 0; p < positions; ++p) ending += work.mass[rows][p] * jump[positions - p];
  for (int p = 0; p < positions; ++p) work.by_position[kBeta][p] = jump[positions - p] / ending;
  const Lanes* inverse_norms = work.by_position.vectors(kInverseNorms);
  Lanes *beta = work.by_position.vectors(kBeta), *spread = work.by_position.vectors(kSpread),
        *flow = work.by_position.vectors(kFlow);
  work.arriving.resize(rows, positions);
  for (int j = rows - 1; j >= 0; --j) {
    const Lanes *before = work.mass.vectors(j), *emission = trellis.emission.vectors(j),
                *leaving = work.leaving.vectors(j);
    Lanes *link = trellis.posterior.vectors(j), *arriving = work.arriving.vectors(j), stayed{};
    const float scale = work.scales[j];
    const float null = model.null_probability * trellis.null_emission[j] * scale;
    for (int k = 0; k < width; ++k) {
      link[k] *= beta[k];
      arriving[k] = emission[k] * scale * beta[k];
      stayed += before[k] * beta[k];
    }
    multiply(work.arriving[j], positions, model.back, spread);
    for (int k = 0; k < width; ++k) {
      flow[k] += leaving[k] * spread[k];
      beta[k] = inverse_norms[k] * spread[k] + null * beta[k];
    }
    trellis.null_posterior[j] = sum_of(stayed) * null;
  }
}

// The posterior count of the jump d is its weight times the sum of leaving[j][p] arriving[j][p + d]
// over all j and p.
SMT_VECTORISED
void count_jumps(Trellis& trellis, const PositionModel& model, PositionCounts& counts) {
  const int words = trellis.given_words, width = trellis.emission.width();
  auto& work = trellis.work;
  work.by_jump.reset(1, 2 * kLanes * width);
  Lanes* by_distance = work.by_jump.vectors() + width;
  Lanes spaced[2 * kLanes + 1] = {};  // Zeros between the rows of a block let a load shift a row.
  for (int distance = 1 - width; distance < width; ++distance) {
    Lanes block[kLanes] = {};
    for (int a = std::max(0, -distance); a < std::min(width, width - distance); ++a) {
      const float* leaving = work.leaving[0] + kLanes * a;
      const Lanes* arriving = work.arriving.vectors() + a + distance;
      for (int j = 0; j < trellis.rows; ++j, leaving += kLanes * width, arriving += width) {
#pragma GCC unroll 16
        for (int s = 0; s < kLanes; ++s) block[s] += leaving[s] * *arriving;
      }
    }
#pragma GCC unroll 16
    for (int s = 0; s < kLanes; ++s) spaced[2 * s + 1] = block[s];
    Lanes later{}, earlier{};
    for (int s = 0; s < kLanes; ++s) {
      const float* diagonal = reinterpret_cast<const float*>(&spaced[2 * s + 1]) + s;
      later += *reinterpret_cast<const UnalignedLanes*>(diagonal);
      earlier += *reinterpret_cast<const UnalignedLanes*>(diagonal - kLanes);
    }
    by_distance[distance] += later;
    by_distance[distance - 1] += earlier;
  }

  // Jump d can be made from the positions p with 1 <= p + d <= words. `open` is a running sum over
  // that window of positions, from which the model's expected count of the jump follows.
  const float *jump = model.jumps.data + kJumpReach, *observed = work.by_jump[0] + kLanes * width;
  const float *flow = work.by_position[kFlow], *inverse_norms = work.by_position[kInverseNorms];
  const float per_link = 1 / (1 - model.null_probability);
  float open = 0;
  for (int d = 1 - words; d <= words; ++d) {
    if (d <= 1) open += flow[1 - d] * inverse_norms[1 - d];
    if (d >= 1) open -= flow[words + 1 - d] * inverse_norms[words + 1 - d];
    counts.observed[kJumpReach + d] += to_fixed(jump[d] * observed[d]);
    counts.expected[kJumpReach + d] += to_fixed(jump[d] * std::max(open, 0.0f) * per_link);
  }
}

}  // namespace

JumpMatrix::JumpMatrix(View<float> jumps, int sign) {
  if (!jumps.size) return;
  shifted_.resize(2 * kFarthest + 1, kLanes);
  for (int distance = -kFarthest; distance <= kFarthest; ++distance)
    for (int lane = 0; lane < kLanes; ++lane)
      shifted_[kFarthest + distance][lane] = jumps[kJumpReach + sign * (distance + lane)];
}

void Trellis::infer(const PositionModel& model, PositionCounts* counts) {
  if (!model.jumps.size) return diagonal(*this, model, counts);
  forward_pass(*this, model);
  backward_pass(*this, model);
  if (counts) count_jumps(*this, model, *counts);
}

}  // namespace smt
