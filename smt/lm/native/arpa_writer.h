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
    Lines lines{order};
    for (uint32_t word = begin; word < end; ++word) {
      const Unigram& unigram = model_.unigrams[word];
      add_lines(lines, 1, {word, unigram.next, unigram.log_probability});
    }
    return std::move(lines.text);
  }

 private:
  static constexpr uint32_t kBlockStates = 64;

  struct Lines {
    size_t order;
    std::string text{}, words{};
    std::vector<Successor> successors{};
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
      for (const auto& [state, first_word] : contexts) {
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

  // `last.next` is the state of the whole n-gram, or the empty context if it has no state.
  void add_lines(Lines& lines, size_t length, Successor last) const {
    const size_t spelt = lines.words.size();
    (lines.words += length == 1 ? '\t' : ' ') += spellings_[last.word];
    if (length == lines.order) {
      append_number(lines.text, last.log_probability);
      lines.text += lines.words;
      if (length < order_) append_number(lines.text += '\t', model_.backoff_of(last.next));
      lines.text += '\n';
    } else {
      auto& successors = lines.successors;
      const size_t first = successors.size();
      const auto [begin, end] = model_.slots_of(last.next);
      for (size_t slot = begin; slot < end; ++slot)
        if (const uint32_t next = model_.next_states[slot]; next != kFreeSlot)
          successors.push_back({last_word_of(next), makes_a_context_[slot] ? next : kEmptyContext,
                                model_.probability_at(slot)});
      std::sort(successors.begin() + first, successors.end(),
                [](const Successor& a, const Successor& b) { return a.word < b.word; });
      for (size_t at = first; at < successors.size(); ++at)
        add_lines(lines, length + 1, successors[at]);
      successors.resize(first);
    }
    lines.words.resize(spelt);
  }

  CompactNgrams model_;
  Vocabulary spellings_;
  size_t order_;
  std::vector<bool> is_reached_, makes_a_context_;  // By state, and by slot.
  std::vector<uint32_t> word_of_block_;             // The last word of each block's first state.
};

}  // namespace smt
