// Enumerates a corpus's phrase pairs and gathers the occurrences of each.
#pragma once

#include <tuple>
#include <utility>

#include "phrase_ids.h"
#include "sentence_pair.h"
#include "text_fields.h"

namespace smt {

struct CorpusSide {
  RaggedView<> text;
  RaggedView<> link_positions;  // By sentence.
  RaggedView<> partners;        // By token: the tokens of the other side that it links to, sorted.
  View<double> lexical_factor;  // By token: its factor in the lexical weight of any phrase pair.
};

// Entries are sorted by source phrase and then by target phrase.
struct PhraseCounts {
  RaggedVector<> sources, targets;
  std::vector<int32_t> source_entries;  // How many entries each source phrase has.
  std::vector<uint32_t> target_id;
  std::vector<int32_t> count, link_pattern;
  std::vector<float> inverse_lexical, direct_lexical;
  std::vector<float> orientations;  // The counts of each entry's reordering columns.
  WordInterner link_patterns;
};

class PhraseCounter {
 public:
  PhraseCounter(CorpusSide source, CorpusSide target, int max_length, ReorderingModel reordering,
                size_t reordering_count, int threads)
      : source_(source),
        target_(target),
        max_length_(max_length),
        reordering_(reordering),
        reordering_count_(reordering_count),
        threads_(threads) {}

  PhraseCounts run() const {
    std::vector<PhraseCounts> shards;
    {
      std::vector<std::vector<Occurrence>> buckets = enumerate();
      shards.resize(buckets.size());
      parallel_for(buckets.size(), threads_,
                   [&](size_t at, int) { tally(std::move(buckets[at]), shards[at]); });
    }
    return merge(std::move(shards));
  }

 private:
  static constexpr size_t kShardSentences = 2048, kBucketPhrases = 1 << 15;

  struct Occurrence {
    uint32_t source_id, target_id, source_token, target_token;
    uint8_t source_length, target_length;
    Orientation backward, forward;

    uint64_t pair() const { return pack(source_id, target_id); }
  };

  // Each bucket holds the occurrences of a range of source phrases, in no fixed order.
  std::vector<std::vector<Occurrence>> enumerate() const {
    const PhraseIds source_ids(source_.text, max_length_, threads_);
    const PhraseIds target_ids(target_.text, max_length_, threads_);
    std::vector<std::vector<Occurrence>> buckets(source_ids.count() / kBucketPhrases + 1);
    std::mutex mutex;
    parallel_shards(
        source_.text.size(), kShardSentences, threads_, [&](size_t begin, size_t end, int) {
          std::vector<Occurrence> found;
          SentencePair pair;
          for (size_t at = begin; at < end; ++at) {
            pair.assign(source_.text[at].size, target_.text[at].size, source_.link_positions[at],
                        target_.link_positions[at]);
            if (reordering_.hierarchical) pair.mark_blocks();
            pair.for_each_phrase_pair(max_length_, [&](Span source, Span target) {
              const uint32_t f = source_.text.offsets[at] + source.start;
              const uint32_t e = target_.text.offsets[at] + target.start;
              found.push_back({source_ids.id(f, source.length()), target_ids.id(e, target.length()),
                               f, e, static_cast<uint8_t>(source.length()),
                               static_cast<uint8_t>(target.length()), pair.backward(source, target),
                               pair.forward(source, target)});
            });
          }
          std::lock_guard lock(mutex);
          for (const Occurrence& occurrence : found)
            buckets[occurrence.source_id / kBucketPhrases].push_back(occurrence);
        });
    return buckets;
  }

  void tally(std::vector<Occurrence> occurrences, PhraseCounts& counts) const {
    std::sort(occurrences.begin(), occurrences.end(),
              [](const Occurrence& a, const Occurrence& b) { return a.pair() < b.pair(); });
    const Occurrence* const all_end = occurrences.data() + occurrences.size();
    for (const Occurrence *begin = occurrences.data(), *end = begin; begin < all_end; begin = end) {
      while (end < all_end && end->pair() == begin->pair()) ++end;
      if (begin == occurrences.data() || begin[-1].source_id != begin->source_id) {
        counts.sources.add_row(
            View<int32_t>{&source_.text.values[begin->source_token], begin->source_length});
        counts.source_entries.push_back(0);
      }
      ++counts.source_entries.back();
      add_entry({begin, static_cast<size_t>(end - begin)}, counts);
    }
  }

  void add_entry(View<Occurrence> occurrences, PhraseCounts& counts) const {
    const Occurrence& direct = most_frequent(occurrences, [&](const Occurrence& o) {
      return inner_links(target_, o.target_token, o.target_length, o.source_token);
    });
    const Occurrence& inverse = most_frequent(occurrences, [&](const Occurrence& o) {
      return inner_links(source_, o.source_token, o.source_length, o.target_token);
    });
    counts.targets.add_row(
        View<int32_t>{&target_.text.values[direct.target_token], direct.target_length});
    counts.target_id.push_back(direct.target_id);
    counts.count.push_back(occurrences.size);
    counts.direct_lexical.push_back(
        lexical_weight(target_, direct.target_token, direct.target_length));
    counts.inverse_lexical.push_back(
        lexical_weight(source_, inverse.source_token, inverse.source_length));
    std::string pattern;
    for (int e = 0; e < direct.target_length; ++e)
      for (int32_t f : target_.partners[direct.target_token + e])
        pattern += {static_cast<char>(f - direct.source_token), static_cast<char>(e)};
    counts.link_pattern.push_back(counts.link_patterns.intern(pattern));
    if (!reordering_.present) return;
    const size_t first = counts.orientations.size();
    counts.orientations.resize(first + reordering_count_);
    for (const Occurrence& occurrence : occurrences) {
      ++counts.orientations[first + reordering_.backward_column[occurrence.backward]];
      ++counts.orientations[first + reordering_.forward_column[occurrence.forward]];
    }
  }

  // Strings of these compare as Moses compares alignments: word by word, by their sorted partners.
  static std::string inner_links(const CorpusSide& side, uint32_t token, int length,
                                 uint32_t other) {
    std::string links;
    for (int at = 0; at < length; ++at) {
      for (int32_t partner : side.partners[token + at])
        links += static_cast<char>(partner - other + 1);
      links += '\0';
    }
    return links;
  }

  // An occurrence with the most frequent inner links; of equally frequent ones, the greatest.
  template <class Spell>
  static const Occurrence& most_frequent(View<Occurrence> occurrences, Spell spell) {
    if (occurrences.size == 1) return occurrences[0];
    std::vector<std::tuple<size_t, std::string, const Occurrence*>> kinds;
    for (const Occurrence& occurrence : occurrences) {
      std::string links = spell(occurrence);
      const auto kind = std::find_if(kinds.begin(), kinds.end(), [&](const auto& known) {
        return std::get<1>(known) == links;
      });
      if (kind == kinds.end())
        kinds.emplace_back(1, std::move(links), &occurrence);
      else
        ++std::get<0>(*kind);
    }
    return *std::get<2>(*std::max_element(kinds.begin(), kinds.end()));
  }

  static float lexical_weight(const CorpusSide& side, uint32_t token, int length) {
    double weight = 1;
    for (int at = 0; at < length; ++at) weight *= side.lexical_factor[token + at];
    return weight;
  }

  // One field at a time, so that only one is ever held twice.
  static PhraseCounts merge(std::vector<PhraseCounts> shards) {
    PhraseCounts all;
    for (PhraseCounts& shard : shards) {
      std::vector<int32_t> renumbered;
      for (const auto& pattern : shard.link_patterns.words())
        renumbered.push_back(all.link_patterns.intern(pattern));
      for (int32_t& pattern : shard.link_pattern) pattern = renumbered[pattern];
      all.sources.append(std::exchange(shard.sources, {}));
      all.targets.append(std::exchange(shard.targets, {}));
    }
    auto join = [&](auto field) {
      size_t size = 0;
      for (PhraseCounts& shard : shards) size += (shard.*field).size();
      (all.*field).reserve(size);
      for (PhraseCounts& shard : shards) {
        const auto part = std::move(shard.*field);
        (all.*field).insert((all.*field).end(), part.begin(), part.end());
      }
    };
    join(&PhraseCounts::source_entries);
    join(&PhraseCounts::target_id);
    join(&PhraseCounts::count);
    join(&PhraseCounts::link_pattern);
    join(&PhraseCounts::inverse_lexical);
    join(&PhraseCounts::direct_lexical);
    join(&PhraseCounts::orientations);
    return all;
  }

  CorpusSide source_, target_;
  int max_length_;
  ReorderingModel reordering_;
  size_t reordering_count_;
  int threads_;
};

}  // namespace smt
