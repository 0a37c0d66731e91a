// Native views of Python's Vocabulary, ReorderingModel and PhraseTable, for any extension's
// bindings.
//
// Call `phrase_table_of(table)` and its like while holding the GIL. The results copy no arrays, so
// they are valid only while the Python objects live.
#pragma once

#include <pybind11/stl.h>

#include "common/packed_bindings.h"
#include "common/text_fields.h"
#include "tables/phrase_table.h"
#include "tables/reordering.h"

namespace smt {

// A module that reads stored tables calls this once, so that Python learns which file is damaged.
inline void report_damage() {
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const DamagedArray& damage) {
      const py::object error = py::module_::import("decoder.files.array_damage")
                                   .attr("damage_at")(reinterpret_cast<uintptr_t>(damage.address));
      py::set_error(py::type::handle_of(error), error);
    }
  });
}

inline Vocabulary vocabulary_of(const py::handle& vocabulary) {
  return {ragged_view<uint8_t>(vocabulary.attr("spellings"))};
}

inline ReorderingModel reordering_model_of(const py::object& model) {
  if (model.is_none()) return {};
  using Columns = std::array<int, kOrientations>;
  return {true, model.attr("hierarchical").cast<bool>(),
          model.attr("backward_columns").cast<Columns>(),
          model.attr("forward_columns").cast<Columns>()};
}

inline ArrayTable array_table_of(const py::handle& layout, const PhraseTable& table) {
  return {ragged_view(layout.attr("sources")),
          ragged_view(layout.attr("targets")),
          view<int64_t>(layout.attr("first_entry")),
          view<int32_t>(layout.attr("link_pattern")),
          view<float>(layout.attr("scores")),
          view<float>(layout.attr("reordering")),
          view<float>(layout.attr("counts")),
          table.source_vocabulary.size(),
          table.target_vocabulary.size(),
          table.link_patterns.size(),
          table.reordering_count};
}

inline CodedTable coded_table_of(const py::handle& layout, const PhraseTable& table) {
  auto counted_scores = [&](const char* name) {
    const auto values = view<float>(layout.attr(name));
    return View<CodedTable::CountedScore>{
        reinterpret_cast<const CodedTable::CountedScore*>(values.data), values.size / 2};
  };
  return {view<uint8_t>(layout.attr("sources")),
          view<uint8_t>(layout.attr("entries")),
          packed_column_of(layout.attr("source_starts")),
          packed_column_of(layout.attr("first_entries")),
          packed_column_of(layout.attr("entry_starts")),
          view<int32_t>(layout.attr("source_words")),
          view<int32_t>(layout.attr("target_words")),
          counted_scores("inverse"),
          counted_scores("direct"),
          view<float>(layout.attr("reordering")),
          py::len(layout.attr("reordering")),
          table.reordering_count,
          table.link_patterns.size(),
          table.entry_count};
}

inline PhraseTable phrase_table_of(const py::handle& python_table) {
  const py::object layout = python_table.attr("layout");
  PhraseTable table;
  table.source_vocabulary = vocabulary_of(python_table.attr("source_vocabulary"));
  table.target_vocabulary = vocabulary_of(python_table.attr("target_vocabulary"));
  table.source_count = layout.attr("source_count").cast<size_t>();
  table.entry_count = layout.attr("entry_count").cast<size_t>();
  table.score_count = layout.attr("score_count").cast<size_t>();
  table.reordering_count = layout.attr("reordering_count").cast<size_t>();
  table.first_source = view<int64_t>(python_table.attr("first_source"));
  table.link_patterns = ragged_view<uint8_t>(python_table.attr("link_patterns"));
  table.is_coded = py::hasattr(layout, "entry_starts");
  if (table.is_coded)
    table.coded = coded_table_of(layout, table);
  else
    table.arrays = array_table_of(layout, table);
  return table;
}

inline PartView part_view_of(const py::handle& part) {
  const py::object counts = part.attr("counts"), links = part.attr("links");
  return {ragged_view(part.attr("sources")),
          ragged_view(part.attr("targets")),
          view<int64_t>(part.attr("entries_per_source")),
          view<float>(part.attr("scores")),
          view<float>(part.attr("reordering")),
          view<float>(counts.attr("target")),
          view<float>(counts.attr("source")),
          view<float>(counts.attr("pair")),
          ragged_view<uint8_t>(links.attr("distinct")),
          view<int32_t>(links.attr("of_entry"))};
}

inline py::tuple to_byte_rows(const WordInterner& strings) {
  RaggedVector<uint8_t> rows;
  for (const std::string& string : strings.words()) rows.add_row(string);
  return to_arrays(std::move(rows));
}

}  // namespace smt
