// N-gram models as Python sees them: the ARPA compiler, the laying out of version 2, and scoring.
#pragma once

#include "lm/arpa_compiler.h"
#include "lm/ngram_views.h"

namespace smt {

struct PythonNgrams {
  py::object words;
  size_t order;
  py::array states, unigrams, transitions;

  explicit PythonNgrams(CompiledNgrams&& model)
      : words(py::cast(model.words)),
        order(model.order),
        states(record_array(std::move(model.states))),
        unigrams(record_array(std::move(model.unigrams))),
        transitions(record_array(std::move(model.transitions))) {}
};

struct PythonLayout {
  py::array unigrams;
  py::dict runs;
  bool has_dead_ends;
};

inline PythonLayout lay_out_ngrams(const py::object& lm) {
  const NgramModel old = ngram_model_of(lm);
  LaidOutNgrams model = without_gil([&] { return lay_out(old.hashed, old.sentence_end); });
  return {record_array(std::move(model.unigrams)), python_runs(std::move(model.runs)),
          model.has_dead_ends};
}

inline Array<float> score_words(const py::object& lm, const std::vector<std::string>& words) {
  const NgramModel model = ngram_model_of(lm);
  std::vector<float> scores;
  uint32_t state = model.start_state;
  for (const auto& word : words) scores.push_back(model.advance(state, model.word_id(word)));
  scores.push_back(model.advance(state, model.sentence_end));
  return to_array(std::move(scores));
}

inline void bind_ngrams(py::module_& module) {
  py::class_<PythonNgrams>(module, "CompiledNgrams")
      .def_readonly("words", &PythonNgrams::words)
      .def_readonly("order", &PythonNgrams::order)
      .def_readonly("states", &PythonNgrams::states)
      .def_readonly("unigrams", &PythonNgrams::unigrams)
      .def_readonly("transitions", &PythonNgrams::transitions);
  py::class_<ArpaCompiler>(module, "ArpaCompiler")
      .def(py::init())
      .def("feed", &ArpaCompiler::feed, py::call_guard<py::gil_scoped_release>())
      .def_property_readonly("line", &ArpaCompiler::line)
      .def("finish", [](ArpaCompiler& compiler) {
        return PythonNgrams(without_gil([&] { return compiler.finish(); }));
      });
  py::class_<PythonLayout>(module, "LaidOutNgrams")
      .def_readonly("unigrams", &PythonLayout::unigrams)
      .def_readonly("runs", &PythonLayout::runs)
      .def_readonly("has_dead_ends", &PythonLayout::has_dead_ends);
  module.def("lay_out_ngrams", &lay_out_ngrams);
  module.def("score_words", &score_words);
}

}  // namespace smt
