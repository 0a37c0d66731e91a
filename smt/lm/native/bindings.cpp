// The module smt.lm._native, whose Python signatures are in ../_native.pyi.
#include "arpa_writer.h"
#include "interpolation.h"
#include "lm/ngram_views.h"

namespace smt {
namespace {

Markers markers_of(const py::handle& passes) {
  return {passes.attr("start").cast<uint32_t>(), passes.attr("end").cast<uint32_t>()};
}

py::tuple windows(const py::object& passes, const py::object& text, const py::object& lm_ids,
                  const py::object& bucket_of_word) {
  const RaggedView<> sentences = ragged_view(text);
  const auto ids = view<uint32_t>(lm_ids), buckets = view<uint32_t>(bucket_of_word);
  const size_t order = py::len(passes.attr("thresholds"));
  const Markers markers = markers_of(passes);
  return to_arrays(
      without_gil([&] { return windows_of(sentences, ids, buckets, order, markers); }));
}

struct CountedContexts {
  py::array contexts, successors, unigram_counts, longer_contexts, count_of_counts;
  size_t ngram_count, slot_count;
};

CountedContexts count_contexts(const py::object& passes, const py::object& windows,
                               uint32_t first_word, uint32_t last_word) {
  const auto rows = view<uint32_t>(windows);
  const auto thresholds = passes.attr("thresholds").cast<std::vector<uint32_t>>();
  const auto words = passes.attr("vocabulary_size").cast<size_t>();
  const Markers markers = markers_of(passes);
  ContextTree tree = without_gil(
      [&] { return ContextTree(rows, thresholds, markers, first_word, last_word, words); });
  return {record_array(std::move(tree.contexts)),
          record_array(std::move(tree.successors)),
          to_array(std::move(tree.unigram_counts)),
          to_array(std::move(tree.longer_contexts)),
          to_array(std::move(tree.count_of_counts)),
          tree.ngram_count,
          tree.slot_count};
}

py::dict interpolated_states(const py::object& contexts, const py::object& successors,
                             const std::vector<Discounts>& discounts, const py::object& unigrams,
                             const py::object& latest_states, uint32_t end) {
  const auto tree = record_view<Context>(contexts);
  const auto counted = record_view<CountedWord>(successors);
  const auto lowest = view<double>(unigrams);
  const auto latest = view<uint32_t>(latest_states);
  return python_runs(without_gil([&] {
    return interpolate(tree, counted, discounts, lowest, {latest.begin(), latest.end()}, end);
  }));
}

ArpaWriter* new_arpa_writer(const py::object& layout, const py::object& spellings) {
  return new ArpaWriter(compact_ngrams_of(layout), vocabulary_of(spellings),
                        layout.attr("order").cast<size_t>());
}

}  // namespace
}  // namespace smt

PYBIND11_MODULE(_native, module) {
  using namespace smt;
  using namespace py::literals;
  report_damage();
  module.def("windows", &windows, "passes"_a, "text"_a, py::kw_only(), "lm_ids"_a,
             "bucket_of_word"_a);
  py::class_<CountedContexts>(module, "CountedContexts")
      .def_readonly("contexts", &CountedContexts::contexts)
      .def_readonly("successors", &CountedContexts::successors)
      .def_readonly("unigram_counts", &CountedContexts::unigram_counts)
      .def_readonly("longer_contexts", &CountedContexts::longer_contexts)
      .def_readonly("count_of_counts", &CountedContexts::count_of_counts)
      .def_readonly("ngram_count", &CountedContexts::ngram_count)
      .def_readonly("slot_count", &CountedContexts::slot_count);
  module.def("count_contexts", &count_contexts, "passes"_a, "windows"_a, py::kw_only(),
             "first_word"_a, "last_word"_a);
  module.def("interpolated_states", &interpolated_states, "contexts"_a, "successors"_a,
             py::kw_only(), "discounts"_a, "unigrams"_a, "latest_states"_a, "end"_a);
  py::class_<ArpaWriter>(module, "ArpaWriter")
      .def(py::init(&new_arpa_writer), "layout"_a, "spellings"_a, py::keep_alive<1, 2>(),
           py::keep_alive<1, 3>())
      .def("counts", [](const ArpaWriter& writer) { return to_array(std::vector(writer.counts)); })
      .def("lines", [](const ArpaWriter& writer, size_t order, uint32_t begin, uint32_t end) {
        return py::bytes(without_gil([&] { return writer.lines(order, begin, end); }));
      });
}
