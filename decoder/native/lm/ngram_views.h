// Passing n-gram models between Python and any extension. ngram_model_of() gives native code a view
// of a Python `NgramModel`, and python_runs() hands laid-out states to Python.
#pragma once

#include "common/packed_bindings.h"
#include "lm/laying_out.h"
#include "lm/ngram_model.h"
#include "tables/table_bindings.h"

namespace smt {

// Python holds an array of records as a matrix of uint32, with a row for each record.
template <class Record>
View<Record> record_view(const py::handle& array) {
  const auto words = view<uint32_t>(array);
  return {reinterpret_cast<const Record*>(words.data), words.size * 4 / sizeof(Record)};
}

template <class Record>
Array<uint32_t> record_array(std::vector<Record>&& records) {
  auto* owned = new std::vector<Record>(std::move(records));
  py::capsule owner(owned, [](void* vector) { delete static_cast<std::vector<Record>*>(vector); });
  return Array<uint32_t>({owned->size(), sizeof(Record) / 4},
                         reinterpret_cast<const uint32_t*>(owned->data()), owner);
}

inline HashedNgrams hashed_ngrams_of(const py::handle& layout) {
  return {record_view<NgramState>(layout.attr("states")),
          record_view<NgramTransition>(layout.attr("unigrams")),
          record_view<NgramTransition>(layout.attr("transitions"))};
}

inline CompactNgrams compact_ngrams_of(const py::handle& layout) {
  CompactNgrams ngrams;
  ngrams.unigrams = record_view<Unigram>(layout.attr("unigrams"));
  ngrams.first_slot = packed_column_of(layout.attr("states"), 0);
  ngrams.distance = packed_column_of(layout.attr("states"), 1);
  ngrams.backoff = packed_column_of(layout.attr("states"), 2);
  ngrams.next_states = view<uint32_t>(layout.attr("next_states"));
  ngrams.is_exact = layout.attr("is_exact").cast<bool>();
  if (ngrams.is_exact)
    ngrams.exact_probabilities = view<float>(layout.attr("probabilities"));
  else
    ngrams.probability_levels = view<uint8_t>(layout.attr("probabilities"));
  ngrams.levels = view<float>(layout.attr("levels"));
  ngrams.has_dead_ends = layout.attr("has_dead_ends").cast<bool>();
  return ngrams;
}

inline NgramModel ngram_model_of(const py::handle& lm) {
  NgramModel model;
  model.vocabulary = vocabulary_of(lm.attr("vocabulary"));
  const py::object layout = lm.attr("layout");
  if (py::hasattr(layout, "transitions"))
    model.hashed = hashed_ngrams_of(layout);
  else
    model.compact = compact_ngrams_of(layout);
  model.find_reserved_words();
  return model;
}

// The arguments of Python's `StateRuns`, by name.
inline py::dict python_runs(StateRuns&& runs) {
  using namespace py::literals;
  return py::dict("slot_counts"_a = to_array(std::move(runs.slot_counts)),
                  "distances"_a = to_array(std::move(runs.distances)),
                  "backoffs"_a = to_array(std::move(runs.backoffs)),
                  "next_states"_a = to_array(std::move(runs.next_states)),
                  "log_probabilities"_a = to_array(std::move(runs.log_probabilities)));
}

}  // namespace smt
