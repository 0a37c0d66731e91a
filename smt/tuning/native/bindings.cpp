#include <pybind11/stl.h>

#include "arrays.h"
#include "line_search.h"

namespace smt {
namespace {

// `references` has `per_sentence` rows for each sentence in turn; `sentences` is sorted.
Array<int32_t> bleu_statistics(const py::object& hypotheses, const Array<int64_t>& sentences,
                               const py::object& references, size_t per_sentence) {
  const auto words = ragged_view(hypotheses), truths = ragged_view(references);
  const auto sentence = view<int64_t>(sentences);
  std::vector<int32_t> statistics(words.size() * kStatistics);
  without_gil([&] {
    References own;
    for (size_t at = 0; at < words.size(); ++at) {
      if (at == 0 || sentence[at] != sentence[at - 1]) {
        own = References();
        for (size_t k = 0; k < per_sentence; ++k) own.add(truths[sentence[at] * per_sentence + k]);
      }
      own.compare(words[at], &statistics[at * kStatistics]);
    }
  });
  return to_array(std::move(statistics));
}

}  // namespace
}  // namespace smt

PYBIND11_MODULE(_native, module) {
  using namespace smt;
  module.def("bleu_statistics", &bleu_statistics);
  module.def("bleu", &bleu);
  py::class_<LineSearch>(module, "LineSearch")
      .def(py::init([](const py::array& features, const py::array& offsets,
                       const py::array& statistics) {
             return LineSearch(
                 {view<float>(features), view<int64_t>(offsets), view<int32_t>(statistics)});
           }),
           py::keep_alive<1, 2>(), py::keep_alive<1, 3>(), py::keep_alive<1, 4>())
      .def("move_to",
           [](LineSearch& search, const Array<double>& weights) {
             const auto origin = view<double>(weights);
             return without_gil([&] { return search.move_to(origin); });
           })
      .def("advance", &LineSearch::advance, py::call_guard<py::gil_scoped_release>())
      .def("best_step", [](LineSearch& search, const Array<double>& direction, float radius) {
        const auto along = view<double>(direction);
        return without_gil([&] { return search.best_step(along, radius); });
      });
}
