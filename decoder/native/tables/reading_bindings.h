// The accessors behind Python's `PhraseTable`. They read both format versions.
#pragma once

#include "tables/table_bindings.h"

namespace smt {

struct SourceArrays {
  py::tuple words;
  py::array first_entries, entry_counts;
};

struct EntryArrays {
  py::tuple targets;
  py::array scores, reordering, counts, link_pattern;
};

inline size_t existing_row(int64_t row, size_t count) {
  if (static_cast<size_t>(row) >= count) throw std::out_of_range("the table has no such row");
  return row;
}

inline SourceArrays read_sources(const py::object& python_table, const Array<int64_t>& wanted) {
  const PhraseTable table = phrase_table_of(python_table);
  const auto phrases = view<int64_t>(wanted);
  RaggedVector<> words;
  std::vector<int64_t> first_entries, entry_counts;
  without_gil([&] {
    SourceReader read(table);
    for (const int64_t phrase : phrases) {
      const SourcePhrase& source = read(existing_row(phrase, table.source_count));
      words.add_row(source.words.view());
      first_entries.push_back(source.entries.begin);
      entry_counts.push_back(source.entries.end - source.entries.begin);
    }
  });
  return {to_arrays(std::move(words)), to_array(std::move(first_entries)),
          to_array(std::move(entry_counts))};
}

inline EntryArrays read_entries(const py::object& python_table, const Array<int64_t>& wanted,
                                bool targets_only) {
  const PhraseTable table = phrase_table_of(python_table);
  const auto numbers = view<int64_t>(wanted);
  RaggedVector<> targets;
  std::vector<float> scores, reordering, counts;
  std::vector<int32_t> patterns;
  without_gil([&] {
    EntryReader read(table);
    targets.offsets.reserve(numbers.size + 1);
    targets.values.reserve(4 * numbers.size);
    for (const int64_t number : numbers) {
      const Entry& entry = read(existing_row(number, table.entry_count));
      for (const int32_t word : entry.target.view()) targets.values.push_back(word);
      targets.end_row();
      if (targets_only) continue;
      scores.insert(scores.end(), entry.scores.begin(), entry.scores.end());
      for (size_t column = 0; column < table.reordering_count; ++column)
        reordering.push_back(checked_score(entry.reordering[column]));
      counts.insert(counts.end(), {entry.counts.target, entry.counts.source, entry.counts.pair});
      patterns.push_back(entry.link_pattern);
    }
  });
  return {to_arrays(std::move(targets)), to_array(std::move(scores)),
          to_array(std::move(reordering)), to_array(std::move(counts)),
          to_array(std::move(patterns))};
}

inline Array<int64_t> phrases_of_entries(const py::object& python_table,
                                         const Array<int64_t>& entries) {
  const PhraseTable table = phrase_table_of(python_table);
  SourceReader read(table);
  std::vector<int64_t> phrases;
  for (const int64_t entry : view<int64_t>(entries))
    phrases.push_back(
        first_phrase_not(read, 0, table.source_count,
                         [&](const SourcePhrase& source) { return source.entries.end <= entry; }));
  return to_array(std::move(phrases));
}

inline std::pair<int64_t, int64_t> look_up_phrase(const py::object& python_table,
                                                  const std::vector<std::string>& words) {
  const PhraseTable table = phrase_table_of(python_table);
  std::vector<int32_t> ids;
  for (const auto& word : words) ids.push_back(table.source_vocabulary.find(word));
  EntryRange found;
  for_each_prefix(table, {ids.data(), ids.size()}, [&](size_t length, size_t, EntryRange entries) {
    if (length == ids.size()) found = entries;
  });
  return {found.begin, found.end};
}

// Reads every row, and checks what ties the rows together.
inline void verify_rows(const PhraseTable& table) {
  const void* sources = table.is_coded ? static_cast<const void*>(table.coded.sources.data)
                                       : table.arrays.sources.values.data;
  const void* index = table.is_coded ? static_cast<const void*>(table.coded.first_entries.bytes)
                                     : table.arrays.first_entry.data;
  SourceReader read_source(table);
  EntryReader read_entry(table);
  int64_t next_entry = 0;
  for (size_t phrase = 0; phrase < table.source_count; ++phrase) {
    const auto& [words, entries] = read_source(phrase);
    if (words.size == 0) damaged(sources);
    if (entries.begin != next_entry) damaged(index);
    const auto [begin, end] = checked_range(table.first_source, words.ids[0], table.source_count);
    if (phrase < begin || phrase >= end) damaged(table.first_source.data);
    for (; next_entry < entries.end; ++next_entry) {
      const Entry& entry = read_entry(next_entry);
      table.for_each_link(entry, words.size, [](size_t, size_t) {});
      for (size_t column = 0; column < table.reordering_count; ++column)
        checked_score(entry.reordering[column]);
    }
  }
  if (static_cast<size_t>(next_entry) != table.entry_count) damaged(index);
}

inline void bind_table_reading(py::module_& module) {
  using namespace py::literals;
  py::class_<SourceArrays>(module, "SourceArrays")
      .def_readonly("words", &SourceArrays::words)
      .def_readonly("first_entries", &SourceArrays::first_entries)
      .def_readonly("entry_counts", &SourceArrays::entry_counts);
  py::class_<EntryArrays>(module, "EntryArrays")
      .def_readonly("targets", &EntryArrays::targets)
      .def_readonly("scores", &EntryArrays::scores)
      .def_readonly("reordering", &EntryArrays::reordering)
      .def_readonly("counts", &EntryArrays::counts)
      .def_readonly("link_pattern", &EntryArrays::link_pattern);
  module.def("read_sources", &read_sources, "table"_a, "phrases"_a);
  module.def("read_entries", &read_entries, "table"_a, "entries"_a, "targets_only"_a);
  module.def("phrases_of_entries", &phrases_of_entries, "table"_a, "entries"_a);
  module.def("look_up_phrase", &look_up_phrase, "table"_a, "words"_a);
  module.def("verify_table", [](const py::object& python_table) {
    const PhraseTable table = phrase_table_of(python_table);
    without_gil([&] { verify_rows(table); });
  });
}

}  // namespace smt
