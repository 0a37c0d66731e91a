// The module decoder.preordering._native, whose Python signatures are in ../_native.pyi.
#include "common/arrays.h"
#include "learner.h"
#include "parser.h"

namespace smt {
namespace {

size_t rows_of(const Array<float>& weights) {
  if (weights.ndim() != 2 || weights.shape(0) <= kEmbeddings || weights.shape(1) != kWidth)
    throw py::value_error("the weights have the wrong shape");
  return weights.shape(0);
}

// `sentences` is a Ragged with two ids for each token, and `per_token` the size of another array.
RaggedView<Token> checked_tokens(const py::object& sentences, size_t weight_rows,
                                 size_t per_token) {
  const RaggedView<> ids = ragged_view(sentences);
  auto is_row = [&](size_t id) { return id < weight_rows - kEmbeddings; };
  if (ids.values.size != 2 * per_token ||
      !std::all_of(ids.values.begin(), ids.values.end(), is_row) || !ids.offsets.size ||
      ids.offsets[0] || static_cast<size_t>(ids.offsets[ids.size()]) != per_token ||
      !std::is_sorted(ids.offsets.begin(), ids.offsets.end()))
    throw py::value_error("the tokens do not fit the weights or the other arrays");
  return {{reinterpret_cast<const Token*>(ids.values.data), per_token}, ids.offsets};
}

struct Parsed {
  Array<int32_t> sentence;
  py::tuple positions;
  Array<float> scores;
  bool met_damage;
};

Parsed parse(const Array<float>& weights, const py::object& sentences, const py::object& marks,
             size_t count, float margin, int threads) {
  const auto mark_view = view<uint8_t>(marks);
  const auto tokens = checked_tokens(sentences, rows_of(weights), mark_view.size);
  if (count < 1 || threads < 1) throw py::value_error("count and threads must be at least 1");
  std::vector<Parser> parsers(threads, Parser(reinterpret_cast<const Row*>(weights.data())));
  std::vector<int32_t> sentence;
  std::vector<float> scores;
  RaggedVector<> positions;
  without_gil([&] {
    std::vector<std::vector<Order>> lists(tokens.size());
    parallel_for(lists.size(), threads, [&](size_t row, int worker) {
      lists[row] =
          parsers[worker].orders(tokens[row], mark_view.data + tokens.offsets[row], count, margin);
    });
    for (size_t row = 0; row < lists.size(); ++row)
      for (const Order& order : lists[row]) {
        sentence.push_back(row);
        positions.add_row(order.positions);
        scores.push_back(order.score);
      }
  });
  return {to_array(std::move(sentence)), to_arrays(std::move(positions)),
          to_array(std::move(scores)),
          std::any_of(parsers.begin(), parsers.end(), std::mem_fn(&Parser::met_damage))};
}

double add_gradient(Learner& learner, const py::object& sentences, const py::object& ranks,
                    float trust) {
  const auto rank_view = view<float>(ranks);
  const auto tokens = checked_tokens(sentences, learner.gradient().size(), rank_view.size);
  return without_gil([&] {
    double loss = 0;
    for (size_t row = 0; row < tokens.size(); ++row)
      loss += learner.add_gradient(tokens[row], rank_view.data + tokens.offsets[row], trust);
    return loss;
  });
}

}  // namespace
}  // namespace smt

PYBIND11_MODULE(_native, module) {
  using namespace smt;
  using namespace pybind11::literals;
  module.attr("WIDTH") = kWidth;
  module.attr("MATRIX_ROWS") = kMatrixRows;
  module.attr("FIRST_EMBEDDING") = kEmbeddings;
  module.attr("UNKNOWN") = kUnknown;
  py::class_<Parsed>(module, "Parsed")
      .def_readonly("sentence", &Parsed::sentence)
      .def_readonly("positions", &Parsed::positions)
      .def_readonly("scores", &Parsed::scores)
      .def_readonly("met_damage", &Parsed::met_damage);
  module.def("parse", &parse, "weights"_a.noconvert(), "sentences"_a, py::kw_only(), "marks"_a,
             "count"_a, "margin"_a, "threads"_a);
  py::class_<Learner>(module, "Learner")
      .def(py::init([](Array<float>& weights) {
             return new Learner(reinterpret_cast<Row*>(weights.mutable_data()), rows_of(weights));
           }),
           "weights"_a.noconvert(), py::keep_alive<1, 2>())
      .def("add_gradient", &add_gradient, "sentences"_a, "ranks"_a, py::kw_only(), "trust"_a)
      .def("gradient",
           [](const Learner& learner) {
             const auto& rows = learner.gradient();
             return Array<float>({rows.size(), size_t{kWidth}}, rows.data()->values);
           })
      .def("step", &Learner::step, py::kw_only(), "rate"_a, "decay"_a,
           py::call_guard<py::gil_scoped_release>());
}
