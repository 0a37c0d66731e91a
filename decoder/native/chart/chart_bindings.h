// The chart search as Python sees it; decoder/search/searchers/chart.py drives it.
#pragma once

#include "chart/bracketing.h"
#include "chart/charts.h"
#include "stack/batch_bindings.h"

namespace smt {

// The fields that ProposedJoins and Bracketing share, by name.
template <class SomeJoins>
py::dict python_joins(SomeJoins& joins) {
  using namespace py::literals;
  return py::dict(
      "first"_a = to_array(std::move(joins.first)), "second"_a = to_array(std::move(joins.second)),
      "inverted"_a = to_array(std::move(joins.inverted)).attr("view")("bool"),
      "start"_a = to_array(std::move(joins.start)), "middle"_a = to_array(std::move(joins.middle)),
      "stop"_a = to_array(std::move(joins.stop)));
}

inline py::dict python_bracketing(const py::array& starts, const py::array& stops,
                                  const py::object& derivations) {
  const auto start_view = view<int32_t>(starts), stop_view = view<int32_t>(stops);
  const auto steps = ragged_view<int64_t>(derivations);
  Bracketing trees = without_gil([&] { return bracket(start_view, stop_view, steps); });
  py::dict arrays = python_joins(trees);
  arrays["height"] = to_array(std::move(trees.height));
  arrays["joins"] = to_array(std::move(trees.joins.values));
  arrays["join_offsets"] = to_array(std::move(trees.joins.offsets));
  return arrays;
}

inline void bind_charts(py::module_& module) {
  using namespace py::literals;
  py::class_<Charts>(module, "Charts")
      .def(py::init([](Batch& batch, int32_t span_limit, size_t lm_order, bool has_join_plugins) {
             return new Charts(batch, {span_limit, lm_order, has_join_plugins});
           }),
           "batch"_a, py::kw_only(), "span_limit"_a, "lm_order"_a, "has_join_plugins"_a,
           py::keep_alive<1, 2>())
      .def("search",
           [](Charts& charts, size_t count) {
             return PythonResults(without_gil([&] { return charts.search(count); }));
           })
      .def("force",
           [](Charts& charts, const std::vector<std::vector<std::string>>& words, size_t count) {
             return PythonResults(without_gil([&] { return charts.force(words, count); }));
           })
      .def("propose",
           [](Charts& charts) {
             ProposedJoins joins = without_gil([&] { return charts.propose(); });
             py::dict arrays = python_joins(joins);
             arrays["sentence"] = to_array(std::move(joins.sentence));
             return arrays;
           })
      .def(
          "commit",
          [](Charts& charts, const py::array& scores, const py::array& keys) {
            const auto score_view = view<float>(scores);
            const auto key_view = view<uint64_t>(keys);
            without_gil([&] { charts.commit(score_view, key_view); });
          },
          "scores"_a, "keys"_a);
  module.def("bracket", &python_bracketing, "starts"_a, "stops"_a, "derivations"_a);
}

}  // namespace smt
