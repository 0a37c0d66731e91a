// The Python face of the kernels. `_native.pyi` documents the arguments.
#include "differentiable.h"
#include "edges.h"
#include "linear.h"

namespace smt {
namespace {

py::list instruction_sets() {
  py::list names;
  for (const Kernels* set : runnable_kernels()) names.append(set->name);
  return names;
}

void use(const std::string& name) {
  for (const Kernels* set : runnable_kernels())
    if (set->name == name) return chosen_kernels.store(set);
  throw std::invalid_argument("this CPU cannot run " + name);
}

bool multiplies_bfloat16() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

Array<float> dots(const py::handle& left, const py::handle& right, const py::handle& shift) {
  const Rows a = rows_of(left), b = rows_of<const float>(right, a.count, a.width);
  Array<float> results(a.count);
  float* to = results.mutable_data();
  if (shift.is_none()) {
    without_gil([&] { kernels().dots(a, b, to); });
  } else {
    const Rows shifts = rows_of<const float>(shift, a.count, a.width);
    without_gil([&] { kernels().activated_dots(a, shifts, b, to); });
  }
  return results;
}

Array<float> attend_to_rows(const py::handle& queries, const py::handle& memory,
                            const py::handle& seen) {
  const Rows asking = rows_of(queries), matrix = rows_of(memory);
  const auto lists = rows_of<const int64_t>(seen);
  require(asking.width % kHeadWidth == 0 && matrix.width == 2 * asking.width &&
          lists.count == asking.count);
  const Array<float> mixed = aligned_matrix<float>(asking.count, asking.width);
  const WritableRows to = rows_of<float>(mixed);
  without_gil([&] {
    for (size_t query = 0; query < lists.count; ++query) {
      const int64_t* rows = lists[query];
      if (!lists.width || rows[0] < 0)
        throw std::invalid_argument("a query has no row to attend to");
      if (*std::max_element(rows, rows + lists.width) >= static_cast<int64_t>(matrix.count))
        throw std::out_of_range("a row lies outside the matrix");
    }
    kernels().attend_to_rows(asking, matrix, lists, to);
  });
  return mixed;
}

void lstm(const py::handle& from_input, const py::handle& from_state, const py::handle& cell,
          const py::handle& next_cell, const py::handle& next_state) {
  const Rows old = rows_of(cell);
  const Rows input = rows_of<const float>(from_input, old.count, 4 * old.width);
  const Rows state = rows_of<const float>(from_state, old.count, 4 * old.width);
  const WritableRows to_cell = rows_of<float>(next_cell, old.count, old.width);
  const WritableRows to_state = rows_of<float>(next_state, old.count, old.width);
  without_gil([&] { kernels().lstm(input, state, old, to_cell, to_state); });
}

void gru(const py::handle& from_input, const py::handle& from_state, const py::handle& state,
         const py::handle& next_state) {
  const Rows old = rows_of(state);
  const Rows input = rows_of<const float>(from_input, old.count, 3 * old.width);
  const Rows recurrent = rows_of<const float>(from_state, old.count, 3 * old.width);
  const WritableRows to = rows_of<float>(next_state, old.count, old.width);
  without_gil([&] { kernels().gru(input, recurrent, old, to); });
}

}  // namespace
}  // namespace smt

PYBIND11_MODULE(_native, module) {
  using namespace smt;
  chosen_kernels = runnable_kernels().front();
  module.attr("HEAD_WIDTH") = kHeadWidth;
  module.def("instruction_sets", &instruction_sets);
  module.def("use", &use, py::arg("instruction_set"));
  module.def("multiplies_bfloat16", &multiplies_bfloat16);
  module.def("empty", &aligned_matrix<float>, py::arg("count"), py::arg("width"));
  py::class_<Linear>(module, "Linear")
      .def(py::init<const py::handle&, const py::handle&, const std::string&>(), py::arg("weight"),
           py::arg("bias"), py::arg("precision"))
      .def("__call__", &Linear::multiply, py::arg("inputs"), py::kw_only(),
           py::arg("rectify") = false, py::arg("out") = py::none(), py::arg("add") = false)
      .def("predict", &Linear::predict, py::arg("inputs"), py::arg("count") = 0,
           py::arg("first_output") = 0)
      .def("rounded", &Linear::rounded, py::arg("values"));
  py::class_<Edges>(module, "Edges")
      .def(py::init())
      .def("follow", &Edges::follow, py::arg("parents"), py::arg("words"), py::arg("next_node"))
      .def("replace", &Edges::replace, py::arg("parents"), py::arg("words"), py::arg("nodes"));
  module.def("dots", &dots, py::arg("left"), py::arg("right"), py::arg("shift") = py::none());
  module.def("attend_to_rows", &attend_to_rows, py::arg("queries"), py::arg("memory"),
             py::arg("seen"));
  module.def("lstm", &lstm, py::arg("from_input"), py::arg("from_state"), py::arg("cell"),
             py::arg("next_cell"), py::arg("next_state"));
  module.def("gru", &gru, py::arg("from_input"), py::arg("from_state"), py::arg("state"),
             py::arg("next_state"));
  Differentiable<float>::define(module);
  Differentiable<BFloat>::define(module);
}
