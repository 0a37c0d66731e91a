// The n-grams of a model as the lines of an ARPA file, in the order of their words.
//
// Construct one ArpaWriter for the model. Any thread may then call lines().
#pragma once

#include "common/text_fields.h"
#include "lm/laying_out.h"
#include "tables/vocabulary.h"

namespace smt {

class ArpaWriter {
 public:
  // For each order, for each word: how many n-grams start with that word.
  std::vector<int64_t> counts;

  // The model must have been verified.
  ArpaWriter(const CompactNgrams& model, Vocabulary spellings, size_t order)
      : counts(order * spellings.size()),
        model_(model),
        spellings_(spellings),
        order_(order),
        is_reached_(model.state_count()),
        makes_a_context_(model.next_states.size) {
    for (uint32_t word = 0, block = 0; word < spellings.size(); ++word) {
      const Unigram& unigram = model.unigrams[word];
      for (; block * kBlockStates < unigram.first_state + unigram.state_count; ++block)
        word_of_block_.push_back(word);
    }
    find_contexts();
  }

  // The n-grams of this order that start with one of the words from `begin` up to `end`.
  std::string lines(size_t order, uint32_t begin, uint32_t end) const {
    Ngrams ngrams;
    for (uint32_t word = begin; word < end; ++word) {
      const Unigram& unigram = model_.unigrams[word];
      ngrams.add({}, '\t', spellings_[word], {word, unigram.next, unigram.log_probability});
    }
    for (size_t length = 1; length < order; ++length) ngrams = extended(ngrams);
    std::string text;
    text.reserve(ngrams.spellings.size() + kNumberBytes * ngrams.size());
    for (size_t at = 0; at < ngrams.size(); ++at) {
      load_early(model_.first_slot.address(ngrams.state_ahead(at, kAhead)));
      append_number(text, ngrams.lasts[at].log_probability);
      text += ngrams.spelling(at);
      if (order < order_) append_number(text += '\t', model_.backoff_of(ngrams.lasts[at].next));
      text += '\n';
    }
    return text;
  }

 private:
  static constexpr uint32_t kBlockStates = 64;
  static constexpr size_t kNumberBytes = 24;  // About what a line takes besides its words.
  static constexpr size_t kAhead = 8;         // How many n-grams ahead the loads are started.

  // N-grams of one length. `next` is the state of the whole n-gram, or the empty context if the
  // n-gram has no state.
  struct Ngrams {
    std::vector<Successor> lasts;
    std::string spellings;
    std::vector<size_t> starts{0};

    size_t size() const { return lasts.size(); }
    std::string_view spelling(size_t at) const {
      return {spellings.data() + starts[at], starts[at + 1] - starts[at]};
    }
    uint32_t state_ahead(size_t at, size_t distance) const {
      return lasts[std::min(at + distance, size() - 1)].next;
    }
    void add(std::string_view context, char separator, std::string_view word, Successor last) {
      ((spellings += context) += separator) += word;
      starts.push_back(spellings.size());
      lasts.push_back(last);
    }
  };

  // A transition leads to the state of its whole n-gram if there is such a state, and otherwise to
  // the state of a suffix. Going through the orders in turn reaches each state by its own n-gram.
  void find_contexts() {
    std::vector<std::pair<uint32_t, uint32_t>> contexts, longer;  // States with their first words.
    for (uint32_t word = 0; word < spellings_.size(); ++word) {
      counts[word] = 1;
      is_reached_[model_.unigrams[word].first_state] = true;
      contexts.emplace_back(model_.unigrams[word].next, word);
    }
    for (size_t order = 2; order <= order_; ++order, contexts.swap(longer), longer.clear()) {
      for (size_t at = 0; at < contexts.size(); ++at) {
        auto ahead = [&](size_t by) {
          return contexts[std::min(at + by, contexts.size() - 1)].first;
        };
        load_early(model_.first_slot.address(ahead(2 * kAhead)));
        load_early(&model_.next_states[model_.slots_of(ahead(kAhead)).begin]);
        const auto [state, first_word] = contexts[at];
        const auto [begin, end] = model_.slots_of(state);
        for (size_t slot = begin; slot < end; ++slot) {
          const uint32_t next = model_.next_states[slot];
          if (next == kFreeSlot) continue;
          ++counts[(order - 1) * spellings_.size() + first_word];
          if (is_reached_[next]) continue;
          is_reached_[next] = makes_a_context_[slot] = true;
          longer.emplace_back(next, first_word);
        }
      }
    }
  }

  uint32_t last_word_of(uint32_t state) const {
    uint32_t word = word_of_block_[state / kBlockStates];
    while (state - model_.unigrams[word].first_state >= model_.unigrams[word].state_count) ++word;
    return word;
  }

  // The n-grams that are one word longer. A whole order at a time lets the cache misses overlap.
  Ngrams extended(const Ngrams& contexts) const {
    Ngrams longer;
    std::vector<Successor> successors;
    for (size_t at = 0; at < contexts.size(); ++at, successors.clear()) {
      load_early(model_.first_slot.address(contexts.state_ahead(at, 2 * kAhead)));
      const size_t coming = model_.slots_of(contexts.state_ahead(at, kAhead)).begin;
      load_early(&model_.next_states[coming]);
      model_.prefetch_probability(coming);
      const auto [begin, end] = model_.slots_of(contexts.lasts[at].next);
      for (size_t slot = begin; slot < end; ++slot)
        if (const uint32_t next = model_.next_states[slot]; next != kFreeSlot)
          successors.push_back({last_word_of(next), makes_a_context_[slot] ? next : kEmptyContext,
                                model_.probability_at(slot)});
      std::sort(successors.begin(), successors.end(),
                [](const Successor& a, const Successor& b) { return a.word < b.word; });
      for (const Successor& last : successors)
        longer.add(contexts.spelling(at), ' ', spellings_[last.word], last);
    }
    return longer;
  }

  CompactNgrams model_;
  Vocabulary spellings_;
  size_t order_;
  std::vector<bool> is_reached_, makes_a_context_;  // By state, and by slot.
  std::vector<uint32_t> word_of_block_;             // The last word of each block's first state.
};

}  // namespace smt
