// The third pass of phrase extraction: records become arrays, in the order of the phrase table.
//
// Construct `SourceTotals` from one bucket of entries.h. Python chooses the entries to keep by its
// members. `PhraseCounts` then sorts those entries, and scoring.py turns them into probabilities.
#pragma once

#include <tuple>

#include "entries.h"

namespace smt {

// The members have an element for each record.
struct SourceTotals {
  std::vector<Record> records;
  std::vector<uint8_t> kind;
  std::vector<int64_t> pair_count, source_count;
  std::vector<int32_t> source_partners;  // The number of the source phrase's distinct targets.

  SourceTotals(Bytes bytes, WordCode code)
      : records(records_of(bytes)),
        kind(records.size()),
        pair_count(records.size()),
        source_count(records.size()),
        source_partners(records.size()) {
    const Groups sources = grouped(records, &Record::source);
    std::vector<std::pair<int64_t, int32_t>> totals(sources.count);
    for (size_t at = 0; at < records.size(); ++at) {
      TailReader tail(records[at].tail());
      kind[at] = Evidence::read(tail, code.words_in(records[at].source()),
                                code.words_in(records[at].target()))
                     .kind();
      totals[sources.of_record[at]].first += pair_count[at] = tail.count();
      ++totals[sources.of_record[at]].second;
    }
    for (size_t at = 0; at < records.size(); ++at)
      std::tie(source_count[at], source_partners[at]) = totals[sources.of_record[at]];
  }
};

struct PhraseCounts {
  RaggedVector<> sources;
  std::vector<int64_t> entries_per_source;
  RaggedVector<uint8_t> distinct_links;  // The source and target position of each link, in turn.

  // These members have an element or a row for each entry.
  std::vector<uint32_t> record_number;
  RaggedVector<> targets;
  std::vector<int64_t> target_count;
  std::vector<int64_t> target_partners;  // The number of the target phrase's distinct sources.
  std::vector<float> inverse_lexical, direct_lexical;
  std::vector<float> orientations;  // A count for each column of the reordering model.
  std::vector<int32_t> links;       // An index into distinct_links.

  PhraseCounts(const std::vector<Record>& records, View<int64_t> kept, WordCode code,
               const ReorderingModel& reordering, size_t columns)
      : record_number(sorted_by_key(records, kept)) {
    constexpr size_t kLookAhead = 8;
    for (auto* counts : {&target_count, &target_partners}) counts->reserve(kept.size);
    for (auto* weights : {&inverse_lexical, &direct_lexical}) weights->reserve(kept.size);
    links.reserve(kept.size);
    targets.offsets.reserve(kept.size + 1);
    orientations.resize(columns * kept.size);
    Bytes source;
    for (size_t entry = 0; entry < kept.size; ++entry) {
      load_early(&records[record_number[std::min(entry + 2 * kLookAhead, kept.size - 1)]]);
      records[record_number[std::min(entry + kLookAhead, kept.size - 1)]].prefetch();
      const Record record = records[record_number[entry]];
      if (record.source() != source) {
        code.decode(source = record.source(), sources);
        entries_per_source.push_back(0);
      }
      ++entries_per_source.back();
      float* const row = orientations.data() + columns * entry;
      const OrientationCounts seen = add(record, code);
      for (int orientation = 0; reordering.present && orientation < kOrientations; ++orientation) {
        row[reordering.backward_column[orientation]] += seen[orientation];
        row[reordering.forward_column[orientation]] += seen[kOrientations + orientation];
      }
    }
  }

 private:
  OrientationCounts add(Record entry, WordCode code) {
    code.decode(entry.target(), targets);
    TailReader tail(entry.tail());
    const auto evidence =
        Evidence::read(tail, code.words_in(entry.source()), code.words_in(entry.target()));
    inverse_lexical.push_back(evidence.inverse);
    direct_lexical.push_back(evidence.direct);
    links.push_back(intern_links(evidence));
    const uint64_t count = tail.count();
    target_count.push_back(tail.count());
    target_partners.push_back(tail.count());
    OrientationCounts seen{};
    if (count == 1)
      count_orientations(tail.byte(), 1, seen);
    else
      for (uint64_t& times : seen) times = tail.count();
    return seen;
  }

  int32_t intern_links(const Evidence& evidence) {
    const uint64_t hash = hash_more(hash_of(evidence.links), evidence.sources);
    const uint32_t number = link_numbers_.insert(hash, distinct_links.size());
    if (number < distinct_links.size()) return number;
    for (int e = 0; e < evidence.targets; ++e)
      for (int f = 0; f < evidence.sources; ++f)
        if (evidence.linked(f, e))
          distinct_links.values.insert(distinct_links.values.end(), {uint8_t(f), uint8_t(e)});
    distinct_links.end_row();
    return number;
  }

  IndexMap link_numbers_;
};

}  // namespace smt
