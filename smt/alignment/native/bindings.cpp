// The module smt.alignment._native, whose Python signatures are in ../_native.pyi.
//
// Each function takes views of its Python arguments, runs a kernel without the GIL, and returns the
// kernel's vectors as numpy arrays.
#include "class_counts.h"
#include "common/arrays.h"
#include "corpus_pass.h"
#include "symmetrise.h"

namespace smt {
namespace {

// The results as Python sees them. ../_native.pyi describes their fields.
struct DirectionCounts {
  Array<int64_t> nulls, observed, expected;
};

struct ExpectedCounts {
  DirectionCounts forward, reverse;
};

struct LinkRows {
  py::tuple source, target;  // The values and offsets of two ragged arrays.
};

struct PredictedLinks {
  Array<int32_t> forward, reverse;
  LinkRows candidates;
  Array<float> probabilities;
};

// `pairs` is a `WordPairs` of smt/alignment/models/parameters.py.
WordPairs word_pairs_of(const py::object& pairs) {
  return {view<int32_t>(pairs.attr("source")),
          view<int32_t>(pairs.attr("target")),
          {view<float>(pairs.attr("forward")), view<float>(pairs.attr("reverse"))}};
}

// `parameters` is a `Parameters` of the same module.
AlignmentModel alignment_model_of(const py::object& parameters) {
  auto position_model = [&](const py::object& direction) {
    const auto jumps = view<float>(direction.attr("jumps"));
    if (jumps.size && jumps.size != kJumpCount)
      throw py::value_error("the jump table has the wrong size");
    return PositionModel{parameters.attr("null_probability").cast<float>(),
                         direction.attr("tension").cast<float>(), jumps};
  };
  const py::object forward = parameters.attr("forward"), reverse = parameters.attr("reverse");
  return {{view<float>(forward.attr("null_emission")), view<float>(reverse.attr("null_emission"))},
          {position_model(forward), position_model(reverse)}};
}

std::unique_ptr<Cells> make_cells(const py::object& source, const py::object& target,
                                  size_t target_words) {
  const auto sources = ragged_view(source), targets = ragged_view(target);
  return without_gil([&] { return std::make_unique<Cells>(sources, targets, target_words); });
}

void look_up(Cells& cells, const py::object& pairs) {
  const WordPairs word_pairs = word_pairs_of(pairs);
  without_gil([&] { cells.look_up(word_pairs); });
}

ExpectedCounts expect_counts(Cells& cells, const py::object& parameters, bool agree) {
  const AlignmentModel model = alignment_model_of(parameters);
  auto totals = without_gil([&] { return expect(model, cells, agree); });
  auto counts_of = [&](Direction direction) {
    return DirectionCounts{to_array(std::move(totals.null_counts[direction])),
                           to_array(std::move(totals.position[direction].observed)),
                           to_array(std::move(totals.position[direction].expected))};
  };
  return {counts_of(kForward), counts_of(kReverse)};
}

Array<PairCount> pair_counts(const Cells& cells, int32_t begin, int32_t end) {
  return to_array(without_gil([&] { return cells.counts(begin, end); }));
}

Array<PairCount> sum_counts(const py::object& counts, size_t target_words) {
  const auto pairs = view<PairCount>(counts);
  return to_array(without_gil([&] { return summed(pairs, target_words); }));
}

PredictedLinks predict_links(const py::object& parameters, const py::object& source,
                             const py::object& target, int threads) {
  const AlignmentModel model = alignment_model_of(parameters);
  const WordPairs pairs = word_pairs_of(parameters.attr("pairs"));
  const auto sources = ragged_view(source), targets = ragged_view(target);
  auto predicted = without_gil([&] { return predict(model, pairs, sources, targets, threads); });
  const py::tuple source_links = to_arrays(std::move(predicted.source_links));
  const py::tuple target_links =
      py::make_tuple(to_array(std::move(predicted.target_links)), source_links[1]);
  return {to_array(std::move(predicted.best[kForward])),
          to_array(std::move(predicted.best[kReverse])),
          {source_links, target_links},
          to_array(std::move(predicted.probabilities))};
}

LinkRows symmetrise_corpus(const py::object& forward, const py::object& reverse,
                           bool grow_diagonally, int final_unaligned) {
  const auto forwards = ragged_view(forward), reverses = ragged_view(reverse);
  RaggedVector<> sources, targets;
  without_gil([&] {
    for (size_t pair = 0; pair < forwards.size(); ++pair) {
      for (const auto& [source, target] :
           symmetrise(forwards[pair], reverses[pair], {grow_diagonally, final_unaligned})) {
        sources.values.push_back(source);
        targets.values.push_back(target);
      }
      sources.end_row();
      targets.end_row();
    }
  });
  return {to_arrays(std::move(sources)), to_arrays(std::move(targets))};
}

Cooccurrences find_cooccurrences(const py::object& source, const py::object& target) {
  const auto sources = ragged_view(source), targets = ragged_view(target);
  return without_gil([&] { return Cooccurrences(sources, targets); });
}

py::tuple partners(const Cooccurrences& cooccurrences, int32_t begin, int32_t end) {
  return to_arrays(without_gil([&] { return cooccurrences.partners(begin, end); }));
}

py::tuple pool_counts(const py::object& counts, const py::object& source_classes,
                      const py::object& target_classes) {
  const WordPairs pairs = word_pairs_of(counts);
  const auto sources = view<int32_t>(source_classes), targets = view<int32_t>(target_classes);
  auto pooled = without_gil([&] { return class_counts(pairs, sources, targets); });
  return py::make_tuple(to_array(std::move(pooled[kForward])),
                        to_array(std::move(pooled[kReverse])));
}

void bind_results(py::module_& module) {
  py::class_<DirectionCounts>(module, "DirectionCounts")
      .def_readonly("nulls", &DirectionCounts::nulls)
      .def_readonly("observed", &DirectionCounts::observed)
      .def_readonly("expected", &DirectionCounts::expected);
  py::class_<ExpectedCounts>(module, "ExpectedCounts")
      .def_readonly("forward", &ExpectedCounts::forward)
      .def_readonly("reverse", &ExpectedCounts::reverse);
  py::class_<LinkRows>(module, "LinkRows")
      .def_readonly("source", &LinkRows::source)
      .def_readonly("target", &LinkRows::target);
  py::class_<PredictedLinks>(module, "PredictedLinks")
      .def_readonly("forward", &PredictedLinks::forward)
      .def_readonly("reverse", &PredictedLinks::reverse)
      .def_readonly("candidates", &PredictedLinks::candidates)
      .def_readonly("probabilities", &PredictedLinks::probabilities);
}

void bind_kernels(py::module_& module) {
  py::class_<Cooccurrences>(module, "Cooccurrences")
      .def(py::init(&find_cooccurrences), py::arg("source"), py::arg("target"),
           py::keep_alive<1, 3>())
      .def("partners", &partners, py::arg("begin"), py::arg("end"));
  py::class_<Cells>(module, "Cells")
      .def(py::init(&make_cells), py::arg("source"), py::arg("target"), py::arg("target_words"),
           py::keep_alive<1, 2>(), py::keep_alive<1, 3>())
      .def("make_uniform", &Cells::make_uniform, py::call_guard<py::gil_scoped_release>())
      .def("look_up", &look_up, py::arg("pairs"))
      .def("expect", &expect_counts, py::arg("parameters"), py::kw_only(), py::arg("agree"))
      .def("counts", &pair_counts, py::arg("begin"), py::arg("end"));
  module.def("sum_counts", &sum_counts, py::arg("counts"), py::arg("target_words"));
  module.def("class_counts", &pool_counts, py::arg("counts"), py::arg("source_classes"),
             py::arg("target_classes"));
  module.def("predict", &predict_links, py::arg("parameters"), py::arg("source"), py::arg("target"),
             py::kw_only(), py::arg("threads"));
  module.def("symmetrise", &symmetrise_corpus, py::arg("forward"), py::arg("reverse"),
             py::kw_only(), py::arg("grow_diagonally"), py::arg("final_unaligned"));
}

}  // namespace
}  // namespace smt

PYBIND11_MODULE(_native, module) {
  PYBIND11_NUMPY_DTYPE(smt::PairCount, source, target, count);
  module.attr("LONGEST_SENTENCE") = smt::kLongestSentence;
  module.attr("JUMP_REACH") = smt::kJumpReach;
  module.attr("COUNT_UNIT") = smt::kCountUnit;
  smt::bind_results(module);
  smt::bind_kernels(module);
}
