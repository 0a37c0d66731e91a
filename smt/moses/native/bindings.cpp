// Reading and writing Moses' text tables, as smt/moses/tables.py calls for it.
#include "table_reader.h"
#include "table_writer.h"
#include "tables/table_bindings.h"

namespace smt {
namespace {

// A ParsedTable and TableLines as Python objects. _native.pyi gives the type of each member.
struct ParsedArrays {
  py::object source_words, target_words, sources, distinct_links, source, links, targets;
  py::object scores, reordering, target_count, source_count, pair_count;
};

struct FormattedLines {
  py::bytes phrases, reordering;
};

ParsedArrays finish(TableReader& reader) {
  ParsedTable& table = reader.table;
  ParsedArrays result;
  result.source_words = py::cast(table.source_words.words());
  result.target_words = py::cast(table.target_words.words());
  result.distinct_links = to_byte_rows(table.distinct_links);
  result.sources = to_arrays(std::move(table.sources));
  result.targets = to_arrays(std::move(table.targets));
  result.source = to_array(std::move(table.source));
  result.links = to_array(std::move(table.links));
  result.scores = to_array(std::move(table.scores));
  result.reordering = to_array(std::move(table.reordering));
  result.target_count = to_array(std::move(table.target_count));
  result.source_count = to_array(std::move(table.source_count));
  result.pair_count = to_array(std::move(table.pair_count));
  return result;
}

FormattedLines format_lines(const py::object& python_part, const py::object& source_vocabulary,
                            const py::object& target_vocabulary) {
  const PartView part = part_view_of(python_part);
  const Vocabulary sources = vocabulary_of(source_vocabulary),
                   targets = vocabulary_of(target_vocabulary);
  const TableLines lines = without_gil([&] { return format_table(part, sources, targets); });
  return {py::bytes(lines.phrases), py::bytes(lines.reordering)};
}

// The row numbers in the lexicographic order of the rows.
Array<int64_t> sort_rows(const py::object& ragged) {
  const auto rows = ragged_view(ragged);
  std::vector<int64_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  without_gil([&] {
    std::sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
      return std::lexicographical_compare(rows[a].begin(), rows[a].end(), rows[b].begin(),
                                          rows[b].end());
    });
  });
  return to_array(std::move(order));
}

}  // namespace
}  // namespace smt

PYBIND11_MODULE(_native, module) {
  using namespace smt;
  using namespace py::literals;
  using Released = py::call_guard<py::gil_scoped_release>;
  report_damage();
  py::class_<ParsedArrays>(module, "ParsedArrays")
      .def_readonly("source_words", &ParsedArrays::source_words)
      .def_readonly("target_words", &ParsedArrays::target_words)
      .def_readonly("sources", &ParsedArrays::sources)
      .def_readonly("distinct_links", &ParsedArrays::distinct_links)
      .def_readonly("source", &ParsedArrays::source)
      .def_readonly("links", &ParsedArrays::links)
      .def_readonly("targets", &ParsedArrays::targets)
      .def_readonly("scores", &ParsedArrays::scores)
      .def_readonly("reordering", &ParsedArrays::reordering)
      .def_readonly("target_count", &ParsedArrays::target_count)
      .def_readonly("source_count", &ParsedArrays::source_count)
      .def_readonly("pair_count", &ParsedArrays::pair_count);
  py::class_<FormattedLines>(module, "FormattedLines")
      .def_readonly("phrases", &FormattedLines::phrases)
      .def_readonly("reordering", &FormattedLines::reordering);
  py::class_<TableReader>(module, "TableReader")
      .def(py::init<size_t, size_t>(), py::kw_only(), "score_count"_a, "reordering_count"_a)
      .def_property_readonly("line", &TableReader::line)
      .def("start_file", &TableReader::start_file)
      .def("feed_reordering", &TableReader::feed_reordering, Released())
      .def("feed_phrases", &TableReader::feed_phrases, Released())
      .def("finish", &finish);
  module.def("format_table", &format_lines, "part"_a, "source_vocabulary"_a, "target_vocabulary"_a);
  module.def("sort_rows", &sort_rows, "rows"_a);
}
