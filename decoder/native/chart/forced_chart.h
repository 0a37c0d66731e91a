// CKY decoding that may only spell a given translation.
//
// Call run(). If it finds a derivation, BestTrees reads the best ones from forest().
//
// An item spells one stretch of the translation, and its TargetText holds where that stretch starts
// and stops. Few items meet in the translation, so the search tries all joins of those that do. It
// leaves out the LM scores, because they are the same for every derivation.
#pragma once

#include <numeric>

#include "chart/chart.h"

namespace smt {

class ForcedChart {
 public:
  // target_of(option) gives an option's words.
  template <class TargetOf>
  ForcedChart(const System& system, const SentenceOptions& options, const ChartSettings& settings,
              const GivenTranslation& given, TargetOf target_of)
      : options_(options),
        grammar_(options, settings.span_limit),
        seams_(system),
        beam_(CellLimits(system, settings, grammar_.cell_count()).beam),
        written_(given.length()),
        expected_(written_ + 1, kImpossible),
        cells_(grammar_.cell_count()) {
    for (const Option& option : options.all()) {
      given.for_each_place(target_of(option), [&](int32_t place) {
        places_.values.push_back(place);
        for (uint32_t word = place + 1; word <= place + option.length; ++word)
          expected_[word] = std::max(expected_[word], option.fixed / option.length);
      });
      places_.end_row();
    }
    expected_[0] = 0;
    std::partial_sum(expected_.begin(), expected_.end(), expected_.begin());
  }

  // Whether a derivation was found. If so, the forest ends in its goal.
  bool run() {
    if (expected_.back() == kImpossible) return false;  // No option has one of the words.
    for (int32_t width = 1; width <= options_.length(); ++width)
      grammar_.for_each_span(width, [&](Span span) { fill(span); });
    return !candidates_.empty();
  }

  const Forest& forest() const { return forest_; }

 private:
  static uint32_t start_of(const Item& item) { return item.outline.text.opening; }
  static uint32_t stop_of(const Item& item) { return item.outline.text.context; }

  void fill(Span span) {
    candidates_.clear();
    const OptionRange phrases = grammar_.phrases_of(span);
    for (uint32_t at = phrases.begin; at < phrases.end; ++at)
      for (int64_t row = places_.offsets[at]; row < places_.offsets[at + 1]; ++row) {
        const uint32_t place = places_.values[row];
        add(span, {{place, place + options_[at].length}, at, at, Rule::kPhrase},
            {at, kNoItem, options_[at].fixed});
      }
    grammar_.for_each_split(span, [&](const Split& split) { add_joins(span, split); });
    ChartCandidate *first = candidates_.data(), *last = first + candidates_.size();
    if (grammar_.is_whole(span)) return forest_.add_goal(first, last);
    const ItemRange items = forest_.add_cell(first, last, beam_, -kImpossible);
    std::stable_sort(forest_.items.begin() + items.begin, forest_.items.end(),
                     [](const Item& a, const Item& b) { return start_of(a) < start_of(b); });
    cells_[grammar_.cell_of(span)] = items;
  }

  void add_joins(Span span, const Split& split) {
    const Item* items = forest_.items.data();
    const ItemRange firsts = cells_[grammar_.cell_of(split.first)];
    const ItemRange seconds = cells_[grammar_.cell_of(split.second)];
    for (uint32_t first = firsts.begin; first < firsts.end; ++first) {
      const Item& head = items[first];
      const Item* tail =
          std::partition_point(items + seconds.begin, items + seconds.end,
                               [&](const Item& item) { return start_of(item) < stop_of(head); });
      for (; tail != items + seconds.end && start_of(*tail) == stop_of(head); ++tail) {
        if (tail->outline.rule == split.rule) continue;
        const float seam = seams_.between(options_[head.outline.last_option],
                                          options_[tail->outline.first_option], split);
        add(span,
            {{start_of(head), stop_of(*tail)},
             head.outline.first_option,
             tail->outline.last_option,
             split.rule},
            {first, static_cast<uint32_t>(tail - items), head.score + tail->score + seam});
      }
    }
  }

  void add(Span span, const Outline& outline, Edge edge) {
    const auto [start, stop] = outline.text;
    if (grammar_.starts_sentence(span) && start > 0) return;
    if (grammar_.is_whole(span)) {
      if (stop < written_) return;
      edge.score += seams_.at_start(options_[outline.first_option]);
    }
    candidates_.push_back({outline, edge, edge.score - (expected_[stop] - expected_[start])});
  }

  const SentenceOptions& options_;
  Grammar grammar_;
  Seams seams_;
  size_t beam_;
  uint32_t written_;
  RaggedVector<> places_;  // For each option, where the translation has its words.
  // The best score with which the words before each position can be written. It lets items that
  // have written different words compete.
  std::vector<float> expected_;
  Forest forest_;
  std::vector<ItemRange> cells_;  // The items of a cell are sorted by where they start.
  std::vector<ChartCandidate> candidates_;
};

}  // namespace smt
