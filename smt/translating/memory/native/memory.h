// The stored and the learnt pairs together: their closest matches, a concordance, and hints.
//
// Pairs are numbered from the first stored pair, and the learnt pairs follow in the order in which
// they were learnt. All const methods may run on several threads at once.
#pragma once

#include "fuzzy_search.h"
#include "hint_builder.h"
#include "lexical_costs.h"

namespace smt {

// `HintSettings` in ../settings.py explains each field.
struct HintSettings {
  FuzzySettings fuzzy;
  float match_weight, unmatched_share;
  size_t samples;
  float old_weight, recent_weight, half_life, per_context_word, rare_share, least_probability;
};

struct Query {
  View<Code> words;
  View<Code> line;  // The whole line, if the sentence is only a part of it. Otherwise empty.
  int32_t document;
};

struct Place {
  uint32_t pair, position;
};

struct Memory {
  // Buffers that a thread reuses from sentence to sentence.
  struct Workspace {
    FuzzySearch fuzzy;
    HintBuilder builder;
    std::vector<uint64_t> sampled;
  };

  StoredIndex stored;
  LinkCounts counts;
  LearntIndex learnt{};
  Negations negations{};

  Pair read(uint32_t pair) const {
    return pair < stored.size() ? stored.pairs.read(pair) : learnt[pair - stored.size()];
  }

  Pair with_costs(Pair pair) const {
    counts.set_costs(pair);
    return pair;
  }

  // Closest first. A pair that matches the whole line also counts as a match of each sentence.
  std::vector<FuzzyMatch> closest(const Query& query, const FuzzySettings& settings,
                                  FuzzySearch& search) const {
    std::vector<FuzzyMatch> found, best;
    for (const View<Code> words : {query.words, query.line}) {
      search.find(stored, words, settings, 0, found);
      search.find(learnt, words, settings, stored.size(), found);
    }
    std::sort(found.begin(), found.end());
    for (const FuzzyMatch& match : found) {
      auto is_same = [&](const FuzzyMatch& other) { return other.pair == match.pair; };
      if (best.size() < settings.matches && std::none_of(best.begin(), best.end(), is_same))
        best.push_back(match);
    }
    return best;
  }

  // The latest `count` pairs whose source has the phrase in any case, latest first.
  std::vector<Place> containing(View<Code> phrase, size_t count) const {
    std::vector<Place> places;
    if (phrase.size == 0) return places;
    find_phrase(learnt, phrase, stored.size(), count, places);
    find_phrase(stored, phrase, 0, count, places);
    return places;
  }

  Hints hints(const Query& query, const std::vector<FuzzyMatch>& matches,
              const HintSettings& settings, Workspace& work) const {
    if (query.words.size > kLongestAligned || (matches.empty() && learnt.size() == 0)) return {};
    work.builder.start(query.words);
    std::deque<Pair> copies;
    ByChannel strengths{};
    for (const auto& [number, similarity] : matches) {
      const Pair& pair = number < stored.size() ? copies.emplace_back(with_costs(read(number)))
                                                : learnt[number - stored.size()];
      const float closeness = closeness_of(similarity, matches.front().similarity, settings);
      strengths[kFuzzy] = std::max(strengths[kFuzzy], closeness);
      add_match(pair, query.words, settings.match_weight * closeness, settings, work.builder);
    }
    for (size_t position = 0; learnt.size() > 0 && position < query.words.size; ++position)
      strengths[kLearnt] += add_learnt(query, position, settings, work) / query.words.size;
    Hints hints = work.builder.finish(settings.least_probability, negations);
    hints.strengths = strengths;
    return hints;
  }

 private:
  // From 0, just below the least similarity, to 1. A match counts less if another is much closer.
  static float closeness_of(float similarity, float best, const HintSettings& settings) {
    const float floor = settings.fuzzy.least_similarity - 0.1f;
    const float share = (similarity - floor) / (1 - floor);
    return share * share * std::exp(5 * (similarity - best));
  }

  // Each word of the sentence takes the place in the match that has the most shared context. A lone
  // shared word must also stand at about the same point of both sentences.
  static void add_match(const Pair& pair, View<Code> words, float weight,
                        const HintSettings& settings, HintBuilder& builder) {
    builder.mark(pair, {0, pair.target.size()}, kFuzzy, weight * settings.unmatched_share);
    int32_t long_phrases_end = 0;
    for (int32_t position = 0; position < static_cast<int32_t>(words.size); ++position) {
      int32_t best_f = -1;
      float best_fit = 0.75f;
      for (int32_t f = 0; f < pair.source.size(); ++f) {
        if (pair.source.codes[f] != words[position]) continue;
        const Occurrence found(pair, words, position, f, /*in_any_case=*/false);
        const float apart = (position + 0.5f) / words.size - (f + 0.5f) / pair.source.size();
        const float fit = found.before + found.run - std::abs(apart);
        if (fit > best_fit) best_f = f, best_fit = fit;
      }
      if (best_f < 0) continue;
      const Occurrence found(pair, words, position, best_f, /*in_any_case=*/false);
      builder.count_phrases(found, kFuzzy, weight, 0);
      builder.mark(pair, HintBuilder::translation_of(pair, best_f), kFuzzy, weight);
      if (const int32_t length =
              builder.count_longest(found, kFuzzy, weight, long_phrases_end - position))
        long_phrases_end = position + length;
    }
  }

  // Samples the latest learnt occurrences of the n-grams that start at `position`, as Germann
  // (2014) does. Returns how well the best of them fits, from 0 to 1.
  float add_learnt(const Query& query, size_t position, const HintSettings& settings,
                   Workspace& work) const {
    const Code* words = &query.words[position];
    const bool is_rare =
        stored.postings(ngram_key(words, 1)).size <= settings.rare_share * stored.size() + 3;
    float best_fit = 0;
    work.sampled.clear();
    for (size_t order = std::min(kLearntOrder, query.words.size - position); order > 0; --order) {
      const auto postings = learnt.postings(ngram_key(words, order));
      for (size_t age = 0; age < std::min(postings.size, settings.samples); ++age) {
        const auto [number, f] = postings[postings.size - 1 - age];
        if (std::count(work.sampled.begin(), work.sampled.end(), pack(number, f))) continue;
        work.sampled.push_back(pack(number, f));
        // The truecaser knows little of a rare word, so it leaves the capital of a heading on it.
        const Occurrence found(learnt[number], query.words, position, f, /*in_any_case=*/is_rare);
        if (found.run == 0) continue;
        const float weight = weight_of(number, query.document, settings);
        work.builder.count_phrases(found, kLearnt, weight, settings.per_context_word);
        const float fit = std::min(1.0f, (found.before + found.run - 1 + 2 * is_rare) / 3.0f);
        const Span span = HintBuilder::translation_of(found.pair, f);
        if (fit == 0 || span.length() == 0) continue;
        work.builder.mark(found.pair, span, kLearnt, weight * fit);
        work.builder.mark(found.pair, {span.start - 1, span.stop + 1}, kLearnt,
                          weight * fit * settings.unmatched_share);
        best_fit = std::max(best_fit, fit * std::min(weight, 1.0f));
      }
    }
    return best_fit;
  }

  // A pair of another document counts as the oldest pairs do.
  float weight_of(uint32_t pair, int32_t document, const HintSettings& settings) const {
    const float age = learnt.size() - 1 - pair;
    const float recency = settings.half_life / (settings.half_life + age);
    return settings.old_weight +
           settings.recent_weight * recency * (learnt.document(pair) == document);
  }

  template <class Index>
  static void find_phrase(const Index& index, View<Code> phrase, uint32_t first_number,
                          size_t count, std::vector<Place>& places) {
    const size_t order = std::min(phrase.size, kStoredOrder);
    auto rarest = index.postings(ngram_key(&phrase[0], order));
    for (size_t at = 1; at + order <= phrase.size; ++at)
      if (const auto other = index.postings(ngram_key(&phrase[at], order));
          other.size < rarest.size)
        rarest = other;
    std::vector<Code> buffer;
    uint32_t previous = UINT32_MAX;
    for (size_t at = rarest.size; at-- > 0 && places.size() < count;) {
      const uint32_t pair = index.pair_at(rarest, at);
      if (std::exchange(previous, pair) == pair || index.is_hidden(pair)) continue;
      const std::vector<Code>& words = index.source(pair, buffer);
      const auto found =
          std::search(words.begin(), words.end(), phrase.begin(), phrase.end(), equal_in_any_case);
      if (found != words.end())
        places.push_back({first_number + pair, static_cast<uint32_t>(found - words.begin())});
    }
  }
};

}  // namespace smt
