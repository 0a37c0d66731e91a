// One step of a decoder for many hypotheses: attention, and the recurrent cells.
//
// The states that a hypothesis reads are scattered over a matrix that all hypotheses share.
// Gathering them would cost more than the step, so the kernels read them in place.
#pragma once

// Query i attends to the rows `seen[i]` of `memory`, up to the first negative number. A row of the
// memory holds keys and then values.
[[gnu::flatten]] inline void attend_to_rows(Rows queries, Rows memory, RowsOf<const int64_t> seen,
                                            WritableRows mixed) {
  constexpr size_t kVectors = kHeadWidth / kLanes, kFloatsInALine = 16;
  const size_t width = queries.width;
  std::vector<float> shares(rounded_up(seen.width, kLanes));
  std::vector<const float*> rows(shares.size());
  for (size_t query = 0; query < queries.count; ++query) {
    size_t count = 0;
    for (const int64_t* row = seen[query]; count < seen.width && row[count] >= 0; ++count)
      rows[count] = memory[row[count]];
    const size_t lanes = rounded_up(count, kLanes);
    std::fill(rows.begin() + count, rows.begin() + lanes, rows[0]);
    for (size_t column = 0; column < width; column += kHeadWidth) {
      const float* asking = queries[query] + column;
      const auto products = [&](size_t row) {
        Floats sums{};
        for (size_t lane = 0; lane < kHeadWidth; lane += kLanes) {
          sums += load(asking + lane) * load(rows[row] + column + lane);
          if (lane % kFloatsInALine == 0) __builtin_prefetch(rows[row] + width + column + lane);
        }
        return sums;
      };
      for (size_t first = 0; first < lanes; first += kLanes) {
        const Floats scores = kAttentionScale * sums_of(products, first);
        store(&shares[first], lane_numbers() < float(count - first) ? scores : repeated(kLowest));
      }
      const float scale = 1 / normaliser(shares.data(), lanes, shares.data()).total;
      Floats sums[kVectors] = {};
      for (size_t row = 0; row < count; ++row)
        for (size_t part = 0; part < kVectors; ++part)
          sums[part] += shares[row] * load(rows[row] + width + column + part * kLanes);
      for (size_t part = 0; part < kVectors; ++part)
        store(mixed[query] + column + part * kLanes, sums[part] * scale);
    }
  }
}

// The gates are in torch's order: input, forget, content and output.
[[gnu::flatten]] inline void lstm(Rows from_input, Rows from_state, Rows cell,
                                  WritableRows next_cell, WritableRows next_state) {
  const size_t width = cell.width;
  for (size_t row = 0; row < cell.count; ++row) {
    const float *input = from_input[row], *state = from_state[row], *old = cell[row];
    float *to_cell = next_cell[row], *to_state = next_state[row];
    each_vector(width, [&](size_t first, size_t count) {
      Floats gates[4];
      for (size_t gate = 0; gate < 4; ++gate)
        gates[gate] =
            load(input + gate * width + first, count) + load(state + gate * width + first, count);
      const Floats next = sigmoid(gates[1]) * load(old + first, count) +
                          sigmoid(gates[0]) * hyperbolic_tangent(gates[2]);
      store(to_cell + first, next, count);
      store(to_state + first, sigmoid(gates[3]) * hyperbolic_tangent(next), count);
    });
  }
}

// The gates are in torch's order: reset, update and content.
[[gnu::flatten]] inline void gru(Rows from_input, Rows from_state, Rows state,
                                 WritableRows next_state) {
  const size_t width = state.width;
  for (size_t row = 0; row < state.count; ++row) {
    const float *input = from_input[row], *recurrent = from_state[row], *old = state[row];
    float* to = next_state[row];
    each_vector(width, [&](size_t first, size_t count) {
      Floats of_input[3], of_state[3];
      for (size_t gate = 0; gate < 3; ++gate) {
        of_input[gate] = load(input + gate * width + first, count);
        of_state[gate] = load(recurrent + gate * width + first, count);
      }
      const Floats reset = sigmoid(of_input[0] + of_state[0]);
      const Floats kept = sigmoid(of_input[1] + of_state[1]);
      const Floats content = hyperbolic_tangent(of_input[2] + reset * of_state[2]);
      store(to + first, content + kept * (load(old + first, count) - content), count);
    });
  }
}
