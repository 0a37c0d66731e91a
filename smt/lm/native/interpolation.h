// The third pass of estimation: one bucket's counts become states of the model.
//
// smt/lm/kneser_ney.py states the equation. No state has to be looked up: among the contexts that
// end in a word w, the contexts h w come in the same order as the contexts h do. So the next state
// of a transition on w is found by counting the earlier transitions on w.
#pragma once

#include <cmath>

#include "context_tree.h"
#include "lm/laying_out.h"

namespace smt {

using Discounts = std::array<double, 4>;  // By adjusted count. The last serves all higher counts.

// `discounts` has a row for each order above the first. `latest_states` gives each word's last
// state that an earlier bucket leads to, or else its first state.
inline StateRuns interpolate(View<Context> contexts, View<CountedWord> counted,
                             const std::vector<Discounts>& discounts, View<double> unigrams,
                             std::vector<uint32_t> latest_states, uint32_t sentence_end) {
  const size_t longest = discounts.size();
  // By length: the number of the latest context, and the probabilities of its successors.
  std::vector<uint32_t> latest(longest + 2);
  std::vector<std::vector<double>> probabilities(longest + 1);
  probabilities[0].assign(unigrams.begin(), unigrams.end());
  for (size_t length = 1; length < longest; ++length) probabilities[length].resize(unigrams.size);

  StateRuns runs;
  std::vector<Successor> successors;
  for (uint32_t number = 0; number < contexts.size; ++number) {
    const auto [length, first, count] = contexts[number];
    const View<CountedWord> words{counted.data + first, count};
    auto discount = [&, length = length](const CountedWord& word) -> double {
      return word.is_kept ? discounts[length - 1][std::min<uint32_t>(word.adjusted, 3)]
                          : word.adjusted;
    };
    double total = 0, discounted = 0;
    for (const CountedWord& word : words) {
      total += word.adjusted;
      discounted += discount(word);
    }
    const double backoff = count ? discounted / total : 1;
    successors.clear();
    for (const CountedWord& word : words) {
      if (!word.is_kept) continue;
      const double probability =
          (word.adjusted - discount(word)) / total + backoff * probabilities[length - 1][word.word];
      // An n-gram of the highest order is no context. It leads to the state of its suffix.
      if (length < longest) {
        probabilities[length][word.word] = probability;
        latest_states[word.word] += word.word != sentence_end;
      }
      const float log_probability = std::min(std::log10(probability), 0.0);
      successors.push_back({word.word, latest_states[word.word], log_probability});
    }
    latest[length] = number;
    runs.add(length == 1 ? 0 : number - latest[length - 1], std::log10(backoff),
             {successors.data(), successors.size()});
  }
  return runs;
}

}  // namespace smt
