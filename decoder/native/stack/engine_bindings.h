// The native half of Python's `Engine` (decoder/search/engine.py): views of a model's tables, with
// one set of weights and a cache of scored translations. Python makes a Batch from an Engine.
#pragma once

#include "lm/ngram_views.h"
#include "options/hints.h"
#include "options/translations.h"

namespace smt {

struct Engine {
  System system;
  TranslationCache cache{system};
};

inline Engine* new_engine(const py::object& table, const py::tuple& lms,
                          const py::tuple& stored_scores, std::vector<float> weights,
                          SearchSettings settings, const std::vector<size_t>& reserved,
                          bool takes_hints) {
  const PhraseTable phrases = phrase_table_of(table);
  std::vector<StoredScores> scores;
  size_t stored_count = 0;
  for (const auto& stored : stored_scores) {
    const auto width = stored.attr("width").cast<size_t>();
    const py::object codes = stored.attr("codes");
    scores.push_back({view<float>(stored.attr("rows")), width,
                      codes.is_none() ? PackedColumn{} : packed_column_of(codes)});
    stored_count += width;
  }
  System system{phrases,
                {},
                {},
                scores,
                Columns(phrases, lms.size(), stored_count, takes_hints ? kHintScores : 0),
                std::move(weights),
                settings};
  if (system.weights.size() != system.columns.count)
    throw std::invalid_argument("expected one weight for each standard score");
  for (const auto& lm : lms) system.lms.push_back(ngram_model_of(lm));
  system.reordering = reordering_model_of(table.attr("reordering_model"));
  if (settings.distortion_limit < 0 || settings.distortion_limit > Coverage::kWindow)
    system.settings.distortion_limit = Coverage::kWindow;
  if (!reserved.empty()) system.reserved.resize(phrases.target_vocabulary.size());
  for (const size_t word : reserved) system.reserved.at(word) = true;
  return new Engine{std::move(system)};
}

inline void bind_engine(py::module_& module) {
  using namespace py::literals;
  py::class_<SearchSettings>(module, "SearchSettings")
      .def(py::init<size_t, size_t, int32_t, size_t, float>(), py::kw_only(), "beam"_a,
           "proposals"_a, "distortion_limit"_a, "table_limit"_a, "score_scale"_a);
  // The engine holds views of the first three arguments, so they must stay alive with it.
  py::class_<Engine>(module, "Engine")
      .def(py::init(&new_engine), py::kw_only(), "table"_a, "lms"_a, "stored_scores"_a, "weights"_a,
           "settings"_a, "reserved"_a, "takes_hints"_a, py::keep_alive<1, 2>(),
           py::keep_alive<1, 3>(), py::keep_alive<1, 4>());
}

}  // namespace smt
