// The second pass of phrase extraction: a record for each distinct phrase pair.
//
// Call `add_occurrences` with one bucket from occurrences.h, and then `finish` for a row of records
// per bucket. The new buckets are ranges of source phrases, which phrase_counts.h reads in order.
//
// A record's tail holds the `Evidence`, the count of the pair,
// the count of the target phrase, and the number of that phrase's distinct sources. The
// orientations come last: one byte if the pair occurred once, and otherwise all the
// `OrientationCounts`.
#pragma once

#include <array>

#include "buckets.h"
#include "grouping.h"
#include "tables/reordering.h"

namespace smt {

// A count for each backward orientation, and then for each forward orientation.
using OrientationCounts = std::array<uint64_t, 2 * kOrientations>;

// `both` is backward * kOrientations + forward.
inline void count_orientations(uint8_t both, uint64_t count, OrientationCounts& counts) {
  counts[both / kOrientations] += count;
  counts[kOrientations + both % kOrientations] += count;
}

class Entries {
 public:
  // For each `Evidence::kind`, how many pairs have each count. The last also covers higher counts.
  std::vector<int64_t> count_of_counts;

  // `splitters` are sorted source phrases, each of which starts a new bucket.
  Entries(WordCode code, RaggedView<> splitters, size_t kinds, size_t highest_count)
      : count_of_counts(kinds * (highest_count + 1)),
        code_(code),
        highest_count_(highest_count),
        buckets_(splitters.size() + 1) {
    for (size_t row = 0; row < splitters.size(); ++row) {
      splitters_.push_back(code.encode(splitters[row]));
      splitter_starts_.push_back(leading_bytes(splitters_.back().append(kChunk, 0)));
      splitters_.back().resize(splitters_.back().size() - kChunk);
    }
  }

  void add_occurrences(Bytes bytes) {
    const std::vector<Record> records = records_of(bytes);
    const Groups targets = grouped(records, &Record::target),
                 pairs = grouped(records, &Record::key);
    struct Target {
      uint64_t count = 0, sources = 0;
    };
    std::vector<Target> totals(targets.count);
    // The occurrences of a pair are chained, from the last back to the first.
    std::vector<uint32_t> last(pairs.count, kNone), earlier(records.size());
    for (uint32_t at = 0; at < records.size(); ++at) {
      earlier[at] = std::exchange(last[pairs.of_record[at]], at);
      totals[targets.of_record[at]].count += static_cast<uint8_t>(records[at].tail().back());
      totals[targets.of_record[at]].sources += earlier[at] == kNone;
    }
    buckets_.expect(bytes.size() + 4 * pairs.count);
    for (const uint32_t at : last) {
      start_pair();
      for (uint32_t next = at; next != kNone; next = earlier[next]) add_occurrence(records[next]);
      finish_pair(records[at], totals[targets.of_record[at]].count,
                  totals[targets.of_record[at]].sources);
    }
  }

  FilledBuckets finish() const { return buckets_.finish(); }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  // One way to link the words of the current pair, and how often it occurred.
  struct Linking {
    Evidence evidence;
    uint64_t count;
  };

  void start_pair() {
    orientations_ = {};
    count_ = 0;
    linkings_.clear();
  }

  void add_occurrence(Record occurrence) {
    TailReader tail(occurrence.tail());
    const auto evidence = Evidence::read(tail, code_.words_in(occurrence.source()),
                                         code_.words_in(occurrence.target()));
    both_orientations_ = tail.byte();
    const uint8_t times = tail.byte();
    count_orientations(both_orientations_, times, orientations_);
    count_ += times;
    for (Linking& known : linkings_)
      if (known.evidence.links == evidence.links) return void(known.count += times);
    linkings_.push_back({evidence, times});
  }

  void finish_pair(Record occurrence, uint64_t target_count, uint64_t target_sources) {
    Evidence chosen = most_frequent(false);
    chosen.inverse = most_frequent(true).inverse;
    RecordWriter record(buckets_.room(), occurrence.source(), occurrence.target());
    chosen.write(record);
    for (const uint64_t value : {count_, target_count, target_sources}) record.add_count(value);
    if (count_ == 1)
      record.add_byte(both_orientations_);
    else
      for (const uint64_t times : orientations_) record.add_count(times);
    buckets_.keep(record.finish(), bucket_of(occurrence.source()));
    ++count_of_counts[chosen.kind() * (highest_count_ + 1) + std::min(count_, highest_count_)];
  }

  // The number of splitters up to `source`. The leading bytes nearly always decide, and are
  // searched without branches.
  size_t bucket_of(Bytes source) const {
    const uint64_t start = leading_bytes(source);
    size_t bucket = 0;
    for (size_t size = splitters_.size() + 1; size > 1; size -= size / 2)
      bucket += splitter_starts_[bucket + size / 2 - 1] <= start ? size / 2 : 0;
    while (bucket > 0 && splitter_starts_[bucket - 1] == start && source < splitters_[bucket - 1])
      --bucket;
    return bucket;
  }

  // Like Moses, this breaks a tie in favour of the links with the greatest `sort_key`.
  const Evidence& most_frequent(bool by_source) const {
    auto less = [&](const Linking& a, const Linking& b) {
      if (a.count != b.count) return a.count < b.count;
      return sort_key(a.evidence, by_source) < sort_key(b.evidence, by_source);
    };
    return std::max_element(linkings_.begin(), linkings_.end(), less)->evidence;
  }

  // The keys compare as Moses compares alignments: word by word, by each word's sorted partners.
  static std::string sort_key(const Evidence& pair, bool by_source) {
    std::string links;
    for (int word = 0; word < (by_source ? pair.sources : pair.targets); ++word) {
      for (int other = 0; other < (by_source ? pair.targets : pair.sources); ++other)
        if (by_source ? pair.linked(word, other) : pair.linked(other, word))
          links += static_cast<char>(other + 1);
      links += '\0';
    }
    return links;
  }

  WordCode code_;
  uint64_t highest_count_;
  std::vector<std::string> splitters_;
  std::vector<uint64_t> splitter_starts_;
  Buckets buckets_;
  // These describe the current pair.
  std::vector<Linking> linkings_;
  OrientationCounts orientations_;
  uint64_t count_;
  uint8_t both_orientations_;
};

}  // namespace smt
