// Stack decoding that may only spell a given translation.
//
// Call run(). If it finds a derivation, BestPaths reads the best ones from lattice().
//
// Only a few options continue the given translation at any point, so the search tries them all. It
// leaves out the LM scores, because they are the same for every derivation.
#pragma once

#include <queue>

#include "options/options.h"
#include "stack/lattice.h"

namespace smt {

class ForcedSearch {
 public:
  // target_of(option) gives an option's words. With `best_only`, the lattice may lack arcs that
  // only further derivations would take.
  template <class TargetOf>
  ForcedSearch(const System& system, const SentenceOptions& options, const GivenTranslation& given,
               TargetOf target_of, bool best_only = false)
      : system_(system),
        options_(options),
        starting_at_(given.length() + 1),
        last_chance_(options.length(), -1),
        estimate_(options.length(), kImpossible),
        stacks_(options.length() + 1) {
    float scale = 0;
    for (size_t score = 0; score < system.table.score_count; ++score)
      scale += std::abs(system.weights[score]);
    for (uint32_t at = 0; at < options.all().size(); ++at) {
      const Option& option = options[at];
      given.for_each_place(target_of(option), [&](int32_t place) {
        starting_at_[place].push_back(at);
        if (option.improvised) word_cost_ = kImprovisedScore * scale;
        for (int32_t word = option.span.start; word < option.span.stop; ++word) {
          last_chance_[word] = std::max(last_chance_[word], place);
          estimate_[word] =
              std::max(estimate_[word], score_without_word_penalty(option) / option.span.length());
        }
      });
    }
    // Improvised pairs give each state dozens of steps, of which few can matter.
    if (best_only && word_cost_) most_leaders_ = system.settings.beam;
  }

  // Whether a derivation was found. If so, the lattice ends in its goal.
  bool run() {
    if (options_.length() == 0 && starting_at_.size() > 1) return false;
    if (std::count(last_chance_.begin(), last_chance_.end(), -1)) return false;
    stacks_[0].states.push_back({{{0, 0, 0, 0}, 0, 0, kNoArc, kNoArc}, Position{}, 0, 0});
    bool reached = false;
    for (int32_t covered = 0; covered <= options_.length(); ++covered) {
      std::vector<State> states = std::move(stacks_[covered].states);
      stacks_[covered] = Stack();
      prune(states);
      for (const State& state : states) {
        lattice_.nodes.push_back(state.node);
        if (covered < options_.length()) expand(state, covered);
      }
      reached = !states.empty();
    }
    return reached;
  }

  const Lattice& lattice() const { return lattice_; }

 private:
  struct State {
    Node node;
    Position position;
    int32_t written;
    float expected;  // The estimates of the source words that it covers.
  };
  struct Stack {
    std::vector<State> states;
    IndexMap by_signature;
    // The best first ranks of its states, as a heap. A step that is worse than a whole beam of
    // states would be pruned, so it need not be recorded.
    std::priority_queue<float, std::vector<float>, std::greater<>> leaders;
  };

  // Every derivation writes the same words in the end. The word penalty is left out, because it
  // would favour hypotheses merely for having written more or fewer of them so far.
  float score_without_word_penalty(const Option& option) const {
    return option.fixed + system_.weights[system_.columns.word_penalty] * option.length;
  }

  // How many more words remain to be written than to be covered.
  int32_t surplus(int32_t covered, int32_t written) const {
    const int32_t unwritten = static_cast<int32_t>(starting_at_.size()) - 1 - written;
    return std::max(unwritten - (static_cast<int32_t>(options_.length()) - covered), 0);
  }

  void prune(std::vector<State>& states) const {
    const size_t beam = system_.settings.beam;
    if (beam == 0 || states.size() <= beam) return;
    std::stable_sort(states.begin(), states.end(),
                     [](const State& a, const State& b) { return a.node.rank > b.node.rank; });
    states.resize(beam);
  }

  bool may_take(const Position& from, Span span) const {
    const int32_t limit = system_.settings.distortion_limit, gap = from.coverage.first_gap;
    return span.start >= gap && std::abs(span.start - from.last.stop) <= limit &&
           (span.start == gap || span.stop - gap <= limit) && !from.coverage.overlaps(span) &&
           options_.constraints().is_due(from.coverage, span);
  }

  // Whether every uncovered source word has an option in the unwritten part of the translation.
  bool can_finish(const Coverage& coverage, int32_t written) const {
    bool possible = true;
    coverage.for_each_gap(options_.length(), [&](Span gap) {
      for (int32_t at = gap.start; possible && at < gap.stop; ++at)
        possible = last_chance_[at] >= written;
    });
    return possible;
  }

  // `parent` is the lattice's last node.
  void expand(const State& parent, int32_t covered) {
    const Position& from = parent.position;
    for (const uint32_t at : starting_at_[parent.written]) {
      const Option& option = options_[at];
      const Span span = option.span;
      const int32_t written = parent.written + option.length;
      const bool is_final = covered + span.length() == options_.length();
      if (!may_take(from, span) ||
          (is_final && static_cast<size_t>(written) + 1 < starting_at_.size()))
        continue;
      const Orientation forward = system_.reordering.forward(from, span);
      const float score = parent.node.score[forward] + score_without_word_penalty(option) +
                          option.backward[system_.reordering.backward(from, span, blocks_)] -
                          system_.distortion_weight() * std::abs(span.start - from.last.stop);
      const float expected = std::accumulate(estimate_.begin() + span.start,
                                             estimate_.begin() + span.stop, parent.expected);
      const float outlook = word_cost_ * surplus(covered + span.length(), written);
      const float rank = score - expected + outlook + best_of(option.forward);
      Stack& stack = stacks_[covered + span.length()];
      const bool is_full = most_leaders_ && stack.leaders.size() == most_leaders_;
      if ((is_full && rank < stack.leaders.top()) || !can_finish(from.coverage.with(span), written))
        continue;
      const Position to = system_.reordering.after(from, span, blocks_);
      const uint64_t key = is_final ? 0 : hash_more(system_.reordering.signature(to), written);
      const uint32_t place = stack.by_signature.insert(key, stack.states.size());
      if (place == stack.states.size()) {
        stack.states.push_back({Node::unreached(0), to, written, expected});
        if (is_full) stack.leaders.pop();
        if (most_leaders_) stack.leaders.push(rank);
      }
      State& state = stack.states[place];
      const uint32_t parent_node = lattice_.nodes.size() - 1;
      lattice_.add_arc(state.node, {parent_node, at, score, kNoArc, forward}, option.forward,
                       score - state.expected + outlook);
    }
  }

  const System& system_;
  const SentenceOptions& options_;
  std::vector<std::vector<uint32_t>> starting_at_;  // Options, by target position.
  std::vector<int32_t>
      last_chance_;  // For each source word, the last target position at which an option covers it.
  std::vector<float> estimate_;  // For each source word, its best share of an option's score.
  // What a hypothesis is expected to pay for each word of its surplus. Improvised pairs would
  // otherwise fill the beam with hypotheses that put off writing until they cannot finish.
  float word_cost_ = 0;
  size_t most_leaders_ = 0;
  std::vector<Stack> stacks_;
  BlockStacks blocks_;
  Lattice lattice_;
};

}  // namespace smt
