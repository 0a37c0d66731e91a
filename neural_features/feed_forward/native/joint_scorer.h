// Scores phrases with a joint model whose first layer is pre-computed: a look-up adds one vector
// for the source window and one for each history word, and takes one dot product.
#pragma once

#include <stdexcept>
#include <utility>

#include "hashing.h"
#include "layers.h"
#include "views.h"

namespace smt {

struct JointNetwork {
  size_t history, words, width;
  View<float> history_sums;                // [history, words, width], oldest place first.
  View<float> second_weight, second_bias;  // Empty with one hidden layer.
  View<float> output_weight, output_bias;
};

struct JointBatch {
  View<float> source_sums;  // A row for each source position of the batch.
  RaggedView<> words;       // By option.
  View<int32_t> positions;  // Beside words.values: the row of the affiliated source word.
  View<int32_t> ends;       // By option: the row of its sentence's end.
  int32_t end_word;
};

// One thread's look-ups. Hypotheses share most of their n-grams, and many more share a context,
// so both scores and hidden layers are cached.
class JointLookup {
 public:
  explicit JointLookup(const JointNetwork& network)
      : network_(network), hidden_((kContexts + 1) * network.width) {}

  void forget() {
    scores_.assign(kScores, {});
    contexts_.assign(kContexts, 0);
  }

  float score(const JointBatch& batch, const int32_t* history, int32_t position, int32_t word) {
    uint64_t context = scramble(position + 1);
    for (size_t at = 0; at < network_.history; ++at) context = hash_more(context, history[at]);
    const uint64_t key = hash_more(context, word);
    CachedScore& cached = scores_[slot_of(key, kScores)];
    if (cached.key == key) return cached.score;
    const size_t width = network_.width, slot = slot_of(context, kContexts);
    float* hidden = &hidden_[slot * width];
    if (std::exchange(contexts_[slot], context) != context)
      activate(batch, history, position, hidden);
    cached = {key, network_.output_bias[word] +
                       dot(hidden, &network_.output_weight[word * width], width)};
    return cached.score;
  }

 private:
  static constexpr size_t kScores = 1 << 18, kContexts = 256, kLongestHistory = 16;

  struct CachedScore {
    uint64_t key = 0;
    float score = 0;
  };

  void activate(const JointBatch& batch, const int32_t* history, int32_t position, float* hidden) {
    const size_t width = network_.width;
    const float* rows[kLongestHistory + 1] = {&batch.source_sums[position * width]};
    for (size_t at = 0; at < network_.history; ++at)
      rows[at + 1] = &network_.history_sums[(at * network_.words + history[at]) * width];
    tanh_of_sum(rows, network_.history + 1, hidden, width);
    if (network_.second_bias.size == 0) return;
    float* sums = &hidden_[kContexts * width];
    for (size_t unit = 0; unit < width; ++unit)
      sums[unit] =
          network_.second_bias[unit] + dot(hidden, &network_.second_weight[unit * width], width);
    tanh_of_sum(&sums, 1, hidden, width);
  }

  JointNetwork network_;
  std::vector<CachedScore> scores_;
  std::vector<uint64_t> contexts_;
  std::vector<float> hidden_;
};

// A state is a target history. Equal histories have equal numbers, which serve as handle and key.
class JointScorer {
 public:
  JointScorer(const JointNetwork& network, int threads)
      : length_(network.history), lookups_(threads, JointLookup(network)) {
    if (network.width % kLanes || length_ > 16)
      throw std::invalid_argument("the network has an unsupported shape");
  }

  void start(const JointBatch& batch) {
    batch_ = batch;
    histories_.clear();
    history_count_ = 0;
    history_ids_.clear();
    for (JointLookup& lookup : lookups_) lookup.forget();
  }

  int64_t history_of_only(int32_t word) {
    return intern(std::vector<int32_t>(length_, word).data());
  }

  std::pair<std::vector<float>, std::vector<int64_t>> extend(View<int64_t> parents,
                                                             View<int64_t> options,
                                                             View<bool> is_final) {
    std::vector<float> scores(parents.size);
    std::vector<int32_t> after(parents.size * length_);
    parallel_shards(
        parents.size, kShard, lookups_.size(), [&](size_t begin, size_t end, int worker) {
          std::vector<int32_t> words;
          for (size_t at = begin; at < end; ++at) {
            if (parents[at] < 0 || parents[at] >= history_count_)
              throw std::out_of_range("no such state");
            const int32_t* history = histories_.data() + parents[at] * length_;
            const auto phrase = batch_.words[options[at]];
            const int32_t* positions = batch_.positions.data + batch_.words.offsets[options[at]];
            words.assign(history, history + length_);
            words.insert(words.end(), phrase.begin(), phrase.end());
            for (size_t word = 0; word < phrase.size; ++word)
              scores[at] +=
                  lookups_[worker].score(batch_, &words[word], positions[word], phrase[word]);
            if (is_final[at])
              scores[at] += lookups_[worker].score(batch_, words.data() + phrase.size,
                                                   batch_.ends[options[at]], batch_.end_word);
            std::copy_n(words.data() + phrase.size, length_, after.data() + at * length_);
          }
        });
    std::vector<int64_t> handles(parents.size);
    for (size_t at = 0; at < parents.size; ++at) handles[at] = intern(after.data() + at * length_);
    return {std::move(scores), std::move(handles)};
  }

 private:
  static constexpr size_t kShard = 1024;

  int64_t intern(const int32_t* history) {
    uint64_t hash = scramble(1);
    for (size_t at = 0; at < length_; ++at) hash = hash_more(hash, history[at]);
    const uint32_t id = history_ids_.insert(hash, history_count_);
    if (id == history_count_) {
      histories_.insert(histories_.end(), history, history + length_);
      ++history_count_;
    }
    return id;
  }

  size_t length_;
  std::vector<JointLookup> lookups_;
  JointBatch batch_{};
  std::vector<int32_t> histories_;
  uint32_t history_count_ = 0;
  IndexMap history_ids_;
};

}  // namespace smt
