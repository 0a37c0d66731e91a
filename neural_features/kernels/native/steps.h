// One step of a decoder for many hypotheses: attention, and the recurrent cells.
//
// The states that a hypothesis reads are scattered over a matrix that all hypotheses share.
// Gathering them would cost more than the step, so the kernels read them in place.
#pragma once

// Query i attends to the rows `seen[i]` of `memory`, up to the first negative number. A row of the
// memory holds keys and then values.
[[gnu::flatten]] inline void attend_to_rows(Rows queries, Rows memory, RowsOf<const int64_t> seen,
                                            WritableRows mixed) {
  constexpr size_t kVectors = kHeadWidth / kLanes;
  const size_t width = queries.width, heads = width / kHeadWidth;
  const size_t stride = rounded_up(seen.width, kLanes);
  std::vector<float> shares(heads * stride);
  std::vector<const float*> rows(seen.width);
  for (size_t query = 0; query < queries.count; ++query) {
    size_t count = 0;
    for (const int64_t* row = seen[query]; count < seen.width && row[count] >= 0; ++count)
      rows[count] = memory[row[count]];
    const size_t lanes = rounded_up(count, kLanes);
    const float* asking = queries[query];
    for (size_t head = 0; head < heads; ++head)
      store(&shares[head * stride + lanes - kLanes], repeated(kLowest));
    for (size_t row = 0; row < count; ++row)
      for (size_t head = 0; head < heads; ++head) {
        Floats products{};
        for (size_t part = 0; part < kVectors; ++part) {
          const size_t column = head * kHeadWidth + part * kLanes;
          products += load(asking + column) * load(rows[row] + column);
        }
        shares[head * stride + row] = kAttentionScale * sum(products);
      }
    for (size_t head = 0; head < heads; ++head) {
      float* of_head = &shares[head * stride];
      const float scale = 1 / normaliser(of_head, lanes, of_head).total;
      Floats sums[kVectors] = {};
      for (size_t row = 0; row < count; ++row)
        for (size_t part = 0; part < kVectors; ++part)
          sums[part] += of_head[row] * load(rows[row] + width + head * kHeadWidth + part * kLanes);
      for (size_t part = 0; part < kVectors; ++part)
        store(mixed[query] + head * kHeadWidth + part * kLanes, sums[part] * scale);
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
