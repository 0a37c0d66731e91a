// The module smt.tuning._native, whose Python signatures are in ../_native.pyi.
//
// The optimisers are templates over the metric, so each metric is a submodule, such as `bleu`, with
// the same functions and classes.
#include <pybind11/stl.h>

#include <numeric>

#include "common/arrays.h"
#include "line_search.h"
#include "mira.h"
#include "moments.h"

namespace smt {
namespace {

// Returns a row of statistics for each hypothesis. `sentences` gives each hypothesis's sentence,
// and must be sorted. `references` has `per_sentence` consecutive rows for each sentence.
template <class Metric>
py::array statistics_of(const py::object& hypotheses, const Array<int64_t>& sentences,
                        const py::object& references, size_t per_sentence) {
  const auto symbols = ragged_view(hypotheses), reference_symbols = ragged_view(references);
  const auto sentence = view<int64_t>(sentences);
  std::vector<int32_t> statistics(symbols.size() * Metric::kSize);
  without_gil([&] {
    for (size_t row = 0; row < symbols.size();) {
      const int64_t current = sentence[row];
      References sentence_references;
      for (size_t k = 0; k < per_sentence; ++k)
        sentence_references.push_back(reference_symbols[current * per_sentence + k]);
      for (Metric metric(sentence_references); row < symbols.size() && sentence[row] == current;
           ++row)
        metric.compare(symbols[row], &statistics[row * Metric::kSize]);
    }
  });
  return to_array(std::move(statistics)).reshape({-1, Metric::kSize});
}

template <class Metric>
Array<double> scores_of(const Array<int32_t>& statistics) {
  const auto rows = view<int32_t>(statistics);
  std::vector<double> scores(rows.size / Metric::kSize);
  without_gil([&] {
    for (size_t row = 0; row < scores.size(); ++row)
      scores[row] = Metric::score(plus<Metric>({}, &rows[row * Metric::kSize]));
  });
  return to_array(std::move(scores));
}

// `arrays` is a `PoolArrays` of smt/tuning/pool.py, which must outlive the result.
Pool pool_of(const py::object& arrays) {
  return {view<float>(arrays.attr("features")), view<int64_t>(arrays.attr("offsets")),
          view<int32_t>(arrays.attr("statistics"))};
}

template <class Metric>
py::tuple moments(const py::object& arrays, const Array<double>& weights, double least_probability,
                  int threads) {
  const Pool pool = pool_of(arrays);
  const auto point = view<double>(weights);
  Moments sums = without_gil(
      [&] { return moments_of(pool, point, Metric::kSize, least_probability, threads); });
  const int features = point.size;
  return py::make_tuple(to_array(std::move(sums.statistics)),
                        to_array(std::move(sums.with_features)).reshape({features, features}),
                        to_array(std::move(sums.with_statistics)).reshape({features, -1}));
}

template <class Metric>
void bind_metric(py::module_ module) {
  module.attr("size") = Metric::kSize;
  module.def("statistics", &statistics_of<Metric>, py::kw_only(), py::arg("hypotheses"),
             py::arg("sentences"), py::arg("references"), py::arg("per_sentence"));
  module.def("scores", &scores_of<Metric>, py::arg("statistics"));
  module.def("moments", &moments<Metric>, py::arg("pool"), py::arg("weights"), py::kw_only(),
             py::arg("least_probability"), py::arg("threads"));
  using Search = LineSearch<Metric>;
  py::class_<Search>(module, "LineSearch")
      .def(py::init([](const py::object& arrays, std::optional<std::vector<size_t>> lists) {
             const Pool pool = pool_of(arrays);
             if (!lists) {
               lists.emplace(pool.offsets.size - 1);
               std::iota(lists->begin(), lists->end(), 0);
             }
             return Search(pool, *std::move(lists));
           }),
           py::arg("pool"), py::arg("lists") = py::none(), py::keep_alive<1, 2>())
      .def(
          "move_to",
          [](Search& search, const Array<double>& weights) {
            const auto origin = view<double>(weights);
            return without_gil([&] { return search.move_to(origin); });
          },
          py::arg("weights"))
      .def("advance", &Search::advance, py::arg("step"), py::call_guard<py::gil_scoped_release>())
      .def(
          "best_step",
          [](Search& search, const Array<double>& direction, float radius, float centre) {
            const auto along = view<double>(direction);
            return without_gil([&] { return search.best_step(along, radius, centre); });
          },
          py::arg("direction"), py::arg("radius"), py::arg("centre") = 0.0f);
  py::class_<Mira<Metric>>(module, "Mira")
      .def(py::init([](const py::object& pool, const Array<double>& weights, double largest_step,
                       double decay) {
             return Mira<Metric>(pool_of(pool), view<double>(weights), largest_step, decay);
           }),
           py::arg("pool"), py::arg("weights"), py::kw_only(), py::arg("largest_step"),
           py::arg("decay"), py::keep_alive<1, 2>())
      .def(
          "visit",
          [](Mira<Metric>& mira, const Array<int64_t>& lists) {
            const auto order = view<int64_t>(lists);
            return to_array(without_gil([&] { return mira.visit(order); }));
          },
          py::arg("lists"));
}

}  // namespace
}  // namespace smt

PYBIND11_MODULE(_native, module) {
  pybind11::class_<smt::BestStep>(module, "BestStep")
      .def_readonly("step", &smt::BestStep::step)
      .def_readonly("score", &smt::BestStep::score);
  smt::bind_metric<smt::Bleu>(module.def_submodule("bleu"));
  smt::bind_metric<smt::Chrf>(module.def_submodule("chrf"));
  smt::bind_metric<smt::UnpaddedChrf>(module.def_submodule("unpadded_chrf"));
}
