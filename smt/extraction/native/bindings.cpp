// The three passes of phrase extraction, as smt/extraction/counting.py calls them.
#include "occurrences.h"
#include "phrase_counts.h"
#include "tables/table_bindings.h"

namespace smt {
namespace {

// The results of the second and third pass. _native.pyi gives the type of each member.
struct CountedEntries {
  py::object buckets, count_of_counts;
};

struct CountArrays {
  py::object sources, entries_per_source, record_number, targets, target_count, target_partners;
  py::object inverse_lexical, direct_lexical, orientations, distinct_links, links;
};

CorpusSide side_of(const py::object& side) {
  return {ragged_view(side.attr("text")), ragged_view(side.attr("link_positions")),
          view<double>(side.attr("lexical_factor"))};
}

// The array ends in a spare chunk.
Bytes bytes_of(const py::object& records) {
  const auto bytes = view<uint8_t>(records);
  if (bytes.size < kChunk) throw py::value_error("the records lack their spare bytes");
  return {reinterpret_cast<const char*>(bytes.data), bytes.size - kChunk};
}

py::tuple to_rows(FilledBuckets&& filled) {
  auto* bytes = new RawBytes(std::move(filled.bytes));
  py::capsule owner(bytes, [](void* owned) { delete static_cast<RawBytes*>(owned); });
  return py::make_tuple(
      Array<uint8_t>(bytes->size(), reinterpret_cast<const uint8_t*>(bytes->data()), owner),
      to_array(std::move(filled.offsets)));
}

py::tuple occurrences(const py::object& source, const py::object& target, uint64_t vocabulary_size,
                      int max_length, bool hierarchical, size_t buckets, size_t expected_bytes) {
  const CorpusSide sources = side_of(source), targets = side_of(target);
  return to_rows(without_gil([&] {
    Occurrences pass(WordCode(vocabulary_size), buckets, expected_bytes);
    pass.add_corpus(sources, targets, max_length, hierarchical);
    return pass.finish();
  }));
}

CountedEntries entries(const py::object& records, uint64_t vocabulary_size,
                       const py::object& splitters, size_t kinds, size_t highest_count) {
  const Bytes bytes = bytes_of(records);
  Entries pass(WordCode(vocabulary_size), ragged_view(splitters), kinds, highest_count);
  auto buckets = without_gil([&] {
    pass.add_occurrences(bytes);
    return pass.finish();
  });
  return {to_rows(std::move(buckets)), to_array(std::move(pass.count_of_counts))};
}

struct EntryBucket {
  py::object bytes;  // The records point into these.
  WordCode code;
  std::vector<Record> records;
  py::object kind, pair_count, source_count, source_partners;
};

EntryBucket entry_bucket(const py::object& records, uint64_t vocabulary_size) {
  const Bytes bytes = bytes_of(records);
  const WordCode code(vocabulary_size);
  SourceTotals totals = without_gil([&] { return SourceTotals(bytes, code); });
  return {records,
          code,
          std::move(totals.records),
          to_array(std::move(totals.kind)),
          to_array(std::move(totals.pair_count)),
          to_array(std::move(totals.source_count)),
          to_array(std::move(totals.source_partners))};
}

CountArrays sorted_counts(const EntryBucket& bucket, const py::object& kept_records,
                          const py::object& reordering) {
  const size_t columns = reordering.is_none() ? 0 : reordering.attr("score_count").cast<size_t>();
  const ReorderingModel model = reordering_model_of(reordering);
  const auto kept = view<int64_t>(kept_records);
  auto counts =
      without_gil([&] { return PhraseCounts(bucket.records, kept, bucket.code, model, columns); });
  CountArrays result;
  result.sources = to_arrays(std::move(counts.sources));
  result.targets = to_arrays(std::move(counts.targets));
  result.entries_per_source = to_array(std::move(counts.entries_per_source));
  result.record_number = to_array(std::move(counts.record_number));
  result.target_count = to_array(std::move(counts.target_count));
  result.target_partners = to_array(std::move(counts.target_partners));
  result.inverse_lexical = to_array(std::move(counts.inverse_lexical));
  result.direct_lexical = to_array(std::move(counts.direct_lexical));
  result.orientations = to_array(std::move(counts.orientations));
  result.links = to_array(std::move(counts.links));
  result.distinct_links = to_arrays(std::move(counts.distinct_links));
  return result;
}

}  // namespace
}  // namespace smt

PYBIND11_MODULE(_native, module) {
  using namespace smt;
  using namespace py::literals;
  module.attr("SPARE_BYTES") = kChunk;
  py::class_<CountedEntries>(module, "CountedEntries")
      .def_readonly("buckets", &CountedEntries::buckets)
      .def_readonly("count_of_counts", &CountedEntries::count_of_counts);
  py::class_<CountArrays>(module, "CountArrays")
      .def_readonly("sources", &CountArrays::sources)
      .def_readonly("entries_per_source", &CountArrays::entries_per_source)
      .def_readonly("targets", &CountArrays::targets)
      .def_readonly("record_number", &CountArrays::record_number)
      .def_readonly("target_count", &CountArrays::target_count)
      .def_readonly("target_partners", &CountArrays::target_partners)
      .def_readonly("inverse_lexical", &CountArrays::inverse_lexical)
      .def_readonly("direct_lexical", &CountArrays::direct_lexical)
      .def_readonly("orientations", &CountArrays::orientations)
      .def_readonly("distinct_links", &CountArrays::distinct_links)
      .def_readonly("links", &CountArrays::links);
  module.def("occurrences", &occurrences, py::kw_only(), "source"_a, "target"_a,
             "vocabulary_size"_a, "max_length"_a, "hierarchical"_a, "buckets"_a,
             "expected_bytes"_a);
  module.def("entries", &entries, "records"_a, py::kw_only(), "vocabulary_size"_a, "splitters"_a,
             "kinds"_a, "highest_count"_a);
  py::class_<EntryBucket>(module, "EntryBucket")
      .def(py::init(&entry_bucket), "records"_a, py::kw_only(), "vocabulary_size"_a)
      .def_readonly("kind", &EntryBucket::kind)
      .def_readonly("pair_count", &EntryBucket::pair_count)
      .def_readonly("source_count", &EntryBucket::source_count)
      .def_readonly("source_partners", &EntryBucket::source_partners)
      .def("sorted_counts", &sorted_counts, "kept"_a, "reordering"_a);
}
