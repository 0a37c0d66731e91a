// The first pass of phrase extraction: a record for each occurrence of a phrase pair.
//
// Call `add_corpus` with a shard of the corpus, and then `finish` for a row of records per bucket.
// All occurrences of a target phrase go to the same bucket, where entries.h counts them.
//
// A record's tail holds the `Evidence`, a byte for the two
// orientations, and a byte that counts equal occurrences.
#pragma once

#include "buckets.h"
#include "grouping.h"
#include "sentence_pair.h"

namespace smt {

// One language of a shard. Rows are sentences.
struct CorpusSide {
  RaggedView<> text;
  RaggedView<> link_positions;  // This side's end of each word link.
  View<double> lexical_factor;  // By token: its factor in the lexical weight of any phrase pair.

  float lexical_weight(size_t sentence, Span span) const {
    double weight = 1;
    for (int position = span.start; position < span.stop; ++position)
      weight *= lexical_factor[text.offsets[sentence] + position];
    return weight;
  }
};

class Occurrences {
 public:
  Occurrences(WordCode code, size_t buckets, size_t expected_bytes)
      : code_(code), buckets_(buckets) {
    buckets_.expect(expected_bytes);
  }

  void add_corpus(const CorpusSide& source, const CorpusSide& target, int max_length,
                  bool hierarchical) {
    SentencePair pair;
    for (size_t sentence = 0; sentence < source.text.size(); ++sentence) {
      pair.assign(source.text[sentence].size, target.text[sentence].size,
                  source.link_positions[sentence], target.link_positions[sentence]);
      if (hierarchical) pair.mark_blocks();
      const std::string sources = code_.encode(source.text[sentence]).append(kChunk, 0);
      const std::string targets = code_.encode(target.text[sentence]).append(kChunk, 0);
      pair.for_each_phrase_pair(max_length, [&](Span f, Span e) {
        char links[kMostLinkBytes + kChunk];
        RecordWriter record(buckets_.room(), phrase(sources, f), phrase(targets, e));
        Evidence{f.length(),
                 e.length(),
                 link_bits(pair, f, e, links),
                 target.lexical_weight(sentence, e),
                 source.lexical_weight(sentence, f),
                 pair.loose_edges(f, e)}
            .write(record);
        record.add_byte(pair.backward(f, e) * kOrientations + pair.forward(f, e));
        record.add_byte(1);
        const Bytes bytes = record.finish();
        if (f.length() + e.length() > kShortPair || !add_to_recent(bytes))
          buckets_.keep(bytes, slot_of(scramble(hash_of(phrase(targets, e))), buckets_.count()));
      });
    }
  }

  FilledBuckets finish() const { return buckets_.finish(); }

 private:
  static constexpr size_t kMostLinkBytes = 20 * 20 / 8, kRecent = 1 << 15;
  static constexpr int kShortPair = 3;

  Bytes phrase(Bytes sentence, Span span) const {
    return {sentence.data() + span.start * code_.width(), size_t(span.length()) * code_.width()};
  }

  static Bytes link_bits(const SentencePair& pair, Span f, Span e, char* bytes) {
    uint64_t waiting = 0;
    char* next = bytes;
    for (int j = e.start, bits = 0; j < e.stop; ++j) {
      if (bits + f.length() >= 64) {
        std::memcpy(next, &waiting, sizeof waiting);
        next += bits / 8;
        waiting >>= bits / 8 * 8;
        bits %= 8;
      }
      waiting |= pair.links_of(j, f) << bits;
      bits += f.length();
    }
    std::memcpy(next, &waiting, sizeof waiting);
    return {bytes, Evidence::link_bytes(f.length(), e.length())};
  }

  // If an equal record was kept recently, this raises that record's count and returns true.
  // Otherwise the commonest words would make their buckets far larger than the rest.
  bool add_to_recent(Bytes record) {
    const Bytes uncounted = record.substr(0, record.size() - 1);
    Place& last = recent_[slot_of(hash_of(uncounted), kRecent)];
    if (last.size == record.size()) {
      char* const kept = buckets_.kept_bytes() + last.start;
      auto& count = reinterpret_cast<uint8_t&>(kept[uncounted.size()]);
      if (Bytes(kept, uncounted.size()) == uncounted && count < UINT8_MAX) return ++count;
    }
    last = {static_cast<size_t>(record.data() - buckets_.kept_bytes()), record.size()};
    return false;
  }

  struct Place {
    size_t start = 0, size = 0;
  };

  WordCode code_;
  Buckets buckets_;
  std::vector<Place> recent_ = std::vector<Place>(kRecent);
};

}  // namespace smt
