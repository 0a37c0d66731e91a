#include "phrase_counter.h"
#include "table_bindings.h"

namespace smt {
namespace {

CorpusSide side_of(const py::object& side) {
  return {ragged_view(side.attr("text")), ragged_view(side.attr("link_positions")),
          ragged_view(side.attr("partners")), view<double>(side.attr("lexical_factor"))};
}

py::tuple count_phrases(const py::object& source, const py::object& target, int max_length,
                        const py::object& reordering, int threads) {
  const size_t columns = reordering.is_none() ? 0 : reordering.attr("score_count").cast<size_t>();
  const PhraseCounter counter(side_of(source), side_of(target), max_length,
                              reordering_model_of(reordering), columns, threads);
  auto counts = without_gil([&] { return counter.run(); });
  return py::make_tuple(
      to_arrays(std::move(counts.sources)), to_array(std::move(counts.source_entries)),
      to_arrays(std::move(counts.targets)), to_array(std::move(counts.target_id)),
      to_array(std::move(counts.count)), to_array(std::move(counts.inverse_lexical)),
      to_array(std::move(counts.direct_lexical)), to_array(std::move(counts.orientations)),
      to_array(std::move(counts.link_pattern)), to_arrays(counts.link_patterns));
}

}  // namespace
}  // namespace smt

PYBIND11_MODULE(_native, module) { module.def("count_phrases", &smt::count_phrases); }
