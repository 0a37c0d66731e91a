// The Python module `decoder._native`. decoder/_native.pyi lists what it holds.
#include "chart/chart_bindings.h"
#include "common/packed_bindings.h"
#include "lm/ngram_bindings.h"
#include "prefix/prefix_bindings.h"
#include "stack/batch_bindings.h"
#include "stack/engine_bindings.h"
#include "stack/plugin_bindings.h"
#include "tables/reading_bindings.h"
#include "tables/writing_bindings.h"

PYBIND11_MODULE(_native, module) {
  smt::report_damage();
  smt::bind_packed(module);
  smt::bind_table_reading(module);
  smt::bind_table_writing(module);
  smt::bind_ngrams(module);
  smt::bind_engine(module);
  smt::bind_batch(module);
  smt::bind_charts(module);
  smt::bind_prefix_search(module);
  smt::bind_plugin_kernels(module);
}
