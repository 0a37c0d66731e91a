// Orientations from the first-layer products of four phrases.
#pragma once

#include "hashing.h"
#include "phrase_encoder.h"

namespace smt {

// Search tries only some of a batch's options, so a phrase is encoded when it is first asked for.
class EncodedPhrases {
 public:
  explicit EncodedPhrases(PhraseEncoder encoder) : encoder_(std::move(encoder)) {}

  void start(RaggedView<> phrases) {
    phrases_ = phrases;
    slot_of_row_.assign(phrases.size(), IndexMap::kAbsent);
    slot_of_words_.clear();
    slots_ = 0;
  }

  void ask_for(int64_t row) {
    uint32_t& slot = slot_of_row_.at(row);
    if (slot != IndexMap::kAbsent) return;
    uint64_t hash = 0;
    for (int32_t word : phrases_[row]) hash = hash_more(hash, word);
    slot = slot_of_words_.insert(hash, slots_ + waiting_.size());
    if (slot == slots_ + waiting_.size()) waiting_.push_back(row);
  }

  void encode_waiting(int threads) {
    products_.resize(std::max(products_.size(), (slots_ + waiting_.size()) * width()));
    parallel_shards(waiting_.size(), 128, threads, [&](size_t begin, size_t end, int) {
      PhraseEncoder::Scratch scratch;
      for (size_t at = begin; at < end; ++at)
        encoder_.first_layer_products(phrases_[waiting_[at]], scratch,
                                      &products_[(slots_ + at) * width()]);
    });
    slots_ += waiting_.size();
    waiting_.clear();
  }

  const float* as_previous(int64_t row) const { return &products_[slot_of_row_[row] * width()]; }
  const float* as_current(int64_t row) const { return as_previous(row) + width() / 2; }

 private:
  size_t width() const { return encoder_.first.bias.size(); }

  PhraseEncoder encoder_;
  RaggedView<> phrases_;
  std::vector<uint32_t> slot_of_row_;
  IndexMap slot_of_words_;
  std::vector<int64_t> waiting_;
  size_t slots_ = 0;
  HugeVector<float> products_;
};

struct Classifier {
  EncodedPhrases source, target;
  std::vector<float> output_weights, output_bias;  // By orientation.
  int threads;

  std::vector<float> log_probabilities(View<int64_t> previous, View<int64_t> current) {
    for (EncodedPhrases* side : {&source, &target}) {
      for (const auto& rows : {previous, current})
        for (int64_t row : rows) side->ask_for(row);
      side->encode_waiting(threads);
    }
    const size_t classes = output_bias.size(), width = output_weights.size() / classes;
    auto rows_of = [&](size_t at) {
      return FourRows{source.as_previous(previous[at]), target.as_previous(previous[at]),
                      source.as_current(current[at]), target.as_current(current[at])};
    };
    std::vector<float> scores(current.size * classes);
    parallel_shards(current.size, 1024, threads, [&](size_t begin, size_t end, int) {
      std::vector<float> hidden(width);
      for (size_t at = begin; at < end; ++at) {
        float* logits = &scores[at * classes];
        logits[0] = activate_and_dot(rows_of(at), output_weights.data(),
                                     rows_of(std::min(at + 2, end - 1)), hidden.data(), width);
        for (size_t other = 1; other < classes; ++other)
          logits[other] = dot(hidden.data(), &output_weights[other * width], width);
        normalise(logits);
      }
    });
    return scores;
  }

 private:
  void normalise(float* logits) const {
    const size_t classes = output_bias.size();
    for (size_t at = 0; at < classes; ++at) logits[at] += output_bias[at];
    const float highest = *std::max_element(logits, logits + classes);
    float sum = 0;
    for (size_t at = 0; at < classes; ++at) sum += std::exp(logits[at] - highest);
    const float log_sum = highest + std::log(sum);
    for (size_t at = 0; at < classes; ++at) logits[at] -= log_sum;
  }
};

}  // namespace smt
