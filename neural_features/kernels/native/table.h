// Compiles every kernel for the instruction set whose file includes this header.
#pragma once

// Later headers use earlier ones, so their order must stay.
// clang-format off
#include "bfloat.h"
#include "products.h"
#include "softmax.h"
#include "normalisation.h"
#include "sentence_attention.h"
#include "steps.h"
// clang-format on

template <class T>
constexpr DifferentiableKernels<T> kDifferentiable{normalise<T>, normalise_back<T>, attend<T>,
                                                   attend_back<T>, loss_and_gradient<T>};

// The table is made while compiling, so that no CPU runs this code before it has been checked.
constexpr Kernels table(const char* name) {
  return {name,
          kPanelWidth,
          multiply,
          predict,
          quantise,
          dots,
          activated_dots,
          attend_to_rows,
          lstm,
          gru,
          kDifferentiable<float>,
          kDifferentiable<BFloat>};
}
