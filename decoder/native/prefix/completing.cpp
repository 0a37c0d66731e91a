// The second half of a completion: translating the source words that the typed words leave.
#include "prefix/prefix_alignment.h"

namespace smt {
namespace {

// Stack n holds the hypotheses that cover n source words. The alignments of the prefix join the
// stacks at their own coverage, and compete with the extensions of those that cover less.
class Continuation {
 public:
  Continuation(const PrefixSettings& settings, Choices& choices, Stepper& stepper)
      : settings_(settings),
        choices_(choices),
        stepper_(stepper),
        stacks_(stepper.length + 1, stepper.beam(settings.beam)) {}

  // `alignments` are sorted from best to worst.
  Hypothesis best_from(const std::vector<Hypothesis>& alignments) {
    // The next few words matter most, since the translator will have typed on before the rest.
    for (int32_t far = alignments[0].covered + kNearWords; far < stepper_.length; ++far)
      stacks_[far].narrow(settings_.later_beam);
    for (const Hypothesis& alignment : alignments)
      stepper_.add(alignment, stacks_[alignment.covered]);
    for (int32_t covered = 0; covered < stepper_.length; ++covered) {
      for (const Hypothesis& parent : stacks_[covered].survivors()) expand(stepper_.keep(parent));
      stacks_[covered] = stepper_.beam(0);
    }
    std::vector<Hypothesis> finished = stacks_.back().survivors();
    if (finished.empty()) throw std::logic_error("a completion reached a dead end");
    for (Hypothesis& hypothesis : finished)
      hypothesis.score += choices_.score_of_ending(hypothesis.context);
    return *std::max_element(finished.begin(), finished.end(),
                             [](const auto& a, const auto& b) { return a.score < b.score; });
  }

 private:
  static constexpr int32_t kNearWords = 8;
  // The most that context is expected to add to a choice's score, in nats.
  static constexpr float kContextGain = 8;

  void expand(const Hypothesis* parent) {
    const Position& from = parent->position;
    const int32_t gap = from.coverage.first_gap;
    // If the typed words led beyond the distortion limit, the search may go on from there or
    // return.
    const bool is_far = from.last.stop - gap > stepper_.limit;
    for (int32_t start = gap; start < std::min(stepper_.length, gap + stepper_.reach + 1); ++start)
      for (const auto& choices : choices_.starting_at(start)) {
        if (choices.empty()) continue;
        const Span span = choices[0].option->span;
        if (!stepper_.is_within_reach(from, span)) break;
        const bool is_allowed = start == gap || stepper_.excess(from, span) == 0 ||
                                (is_far && std::abs(start - from.last.stop) <= stepper_.limit / 2);
        if (is_allowed && choices_.options().constraints().is_due(from.coverage, span))
          try_choices(stepper_.move(parent, span), choices);
      }
  }

  void try_choices(const Move& move, const std::vector<Choice>& choices) {
    Beam& beam = stacks_[move.parent->covered + move.span.length()];
    const float hope = move.score + best_of(move.outlook) + kContextGain * stepper_.nat;
    for (const Choice& choice : choices) {
      if (hope + choice.isolated < beam.bar()) break;
      Context context = move.parent->context;
      const float gain = choices_.score(context, choice);
      stepper_.take(move, choice.option, choice.words, gain, context, beam);
    }
  }

  const PrefixSettings& settings_;
  Choices& choices_;
  Stepper& stepper_;
  std::vector<Beam> stacks_;
};

CompletionStep last_step_of(const Hypothesis& hypothesis, const TargetWords& words,
                            const PhraseTable& table, const Hints& hints) {
  const Option* option = hypothesis.option;
  const bool copied = option && option->entry == Translation::kCopied;
  CompletionStep step{hypothesis.span.start, hypothesis.span.stop, {}, {}, copied, !option};
  for (const int32_t word : hypothesis.words) step.words.emplace_back(words[word]);
  if (option && option->in_table())
    table.for_each_link(
        EntryReader(table)(option->entry), option->span.length(),
        [&](size_t source, size_t target) { step.links.emplace_back(source, target); });
  if (option && option->is_hinted()) {
    const View<int32_t> ends = hints.links_of(Translation::hint_of_entry(option->entry));
    for (size_t end = 0; end < ends.size; end += 2)
      step.links.emplace_back(ends[end], ends[end + 1]);
  }
  return step;
}

}  // namespace

Completion complete_prefix(const System& system, TranslationCache& cache, PrefixRequest request,
                           const PrefixSettings& settings) {
  check_terms(request.terms, request.source.size());
  if (system.columns.hints == system.columns.count) request.hints = {};
  request.hints.check(request.source.size());
  cache.trim();
  Choices choices(system, cache, request);
  Stepper stepper(system, choices.options(), settings);
  const auto alignments = PrefixAlignment(request, settings, choices, stepper).run();
  const Hypothesis best = Continuation(settings, choices, stepper).best_from(alignments);
  Completion completion{{}, best.score};
  for (const Hypothesis* step = &best; step->parent; step = step->parent)
    completion.steps.push_back(last_step_of(*step, choices.words, system.table, request.hints));
  std::reverse(completion.steps.begin(), completion.steps.end());
  return completion;
}

}  // namespace smt
