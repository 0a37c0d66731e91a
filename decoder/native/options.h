// The translation options of one sentence, by source span.
#pragma once

#include <limits>
#include <string>

#include "translations.h"

namespace smt {

constexpr float kImpossible = -std::numeric_limits<float>::infinity();

inline float best_of(const ByOrientation& scores) {
  return std::max(std::max(scores[0], scores[1]), std::max(scores[2], scores[3]));
}

struct Option : Translation {
  Span span;
  uint32_t id;  // Its place in the order of collection, which is the order that plugins see.
  float plugin_estimate = 0;  // Part of `fixed` and `isolated` until the plugins have scored.
  // The best estimate, by backward orientation, of this and all later options of the span.
  ByOrientation ceiling{};
};

struct OptionRange {
  uint32_t begin = 0, end = 0;
  bool empty() const { return begin == end; }
};

class SentenceOptions {
 public:
  SentenceOptions(const System& system, TranslationCache& cache,
                  const std::vector<std::string>& words)
      : length_(words.size()), ranges_(words.size() * kLongestSourcePhrase) {
    std::vector<int32_t> ids;
    for (const auto& word : words) ids.push_back(system.table.source_vocabulary.find(word));
    std::vector<std::pair<Span, const Translations*>> found;
    for (int32_t start = 0; start < length_; ++start) {
      PhraseTable::Prefix prefix;
      for (int32_t stop = start + 1; stop <= std::min(length_, start + kLongestSourcePhrase);
           ++stop) {
        prefix = system.table.extend(prefix, ids[stop - 1]);
        if (system.table.is_phrase(prefix))
          found.emplace_back(Span{start, stop}, &cache.of_phrase(prefix.begin));
        else if (stop == start + 1)
          found.emplace_back(Span{start, stop},
                             copies_.emplace_back(cache.copy_of(words[start])).get());
        if (prefix.empty()) break;
      }
    }
    size_t count = 0;
    for (const auto& phrase : found) count += phrase.second->list.size();
    options_.reserve(count);
    for (const auto& [span, translations] : found) add(span, *translations);
  }

  int32_t length() const { return length_; }
  int32_t longest_span() const { return longest_span_; }
  const std::vector<Option>& all() const { return options_; }
  const Option& operator[](size_t index) const { return options_[index]; }
  OptionRange of(Span span) const { return ranges_[range_index(span)]; }

  // Both arrays are weighted and in the order of all(). Call before rank().
  void add_plugin_scores(const float* exact, const float* estimates) {
    for (Option& option : options_) {
      option.plugin_estimate = estimates[option.id];
      option.fixed += exact[option.id] + option.plugin_estimate;
      option.isolated += exact[option.id] + option.plugin_estimate;
    }
  }

  // Sorts each span's options, best first.
  void rank() {
    std::vector<std::pair<float, uint32_t>> costs;
    std::vector<Option> unsorted;
    for (const OptionRange range : ranges_) {
      if (range.empty()) continue;
      unsorted.assign(options_.begin() + range.begin, options_.begin() + range.end);
      costs.clear();
      for (const Option& option : unsorted)
        costs.emplace_back(
            -(option.isolated + option.backward[kMonotone] + best_of(option.forward)),
            costs.size());
      std::sort(costs.begin(), costs.end());
      ByOrientation ceiling{kImpossible, kImpossible, kImpossible, kImpossible};
      for (size_t at = costs.size(); at-- > 0;) {
        Option& option = options_[range.begin + at] = unsorted[costs[at].second];
        const float estimate = option.isolated + best_of(option.forward);
        for (int orientation = 0; orientation < kOrientations; ++orientation)
          ceiling[orientation] =
              std::max(ceiling[orientation], estimate + option.backward[orientation]);
        option.ceiling = ceiling;
      }
    }
  }

 private:
  size_t range_index(Span span) const { return (span.length() - 1) * length_ + span.start; }

  void add(Span span, const Translations& translations) {
    OptionRange& range = ranges_[range_index(span)];
    range.begin = options_.size();
    for (const Translation& translation : translations.list)
      options_.push_back({translation, span, static_cast<uint32_t>(options_.size())});
    range.end = options_.size();
    longest_span_ = std::max(longest_span_, span.length());
  }

  int32_t length_, longest_span_ = 1;
  std::vector<OptionRange> ranges_;
  std::vector<Option> options_;
  std::vector<std::unique_ptr<Translations>> copies_;
};

}  // namespace smt
