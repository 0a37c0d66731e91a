// The significance of each phrase pair, as smt/phrase_tables/significance.py calls for it.
#include <optional>

#include "common/parallel.h"
#include "fisher.h"
#include "occurrences.h"
#include "tables/table_bindings.h"

namespace smt {
namespace {

// Both arrays have a value for each entry of the table.
struct Significance {
  py::object negative_log_p;
  py::object shared_sentences;  // How many sentence pairs hold both of the entry's phrases.
};

Significance significance(const py::object& python_table, const py::object& source_text,
                          const py::object& target_text, int threads) {
  const PhraseTable table = phrase_table_of(python_table);
  const RaggedView<> source_sentences = ragged_view(source_text);
  const RaggedView<> target_sentences = ragged_view(target_text);
  std::vector<float> negative_log_p(table.entry_count);
  std::vector<int32_t> shared(table.entry_count);
  without_gil([&] {
    std::optional<Occurrences> sources, targets;
    parallel_for(2, threads, [&](size_t side, int) {
      if (side == 0)
        sources.emplace(source_sentences, table.source_count,
                        [read = SourceReader(table)](size_t phrase) mutable {
                          return read(phrase).words.view();
                        });
      else
        targets.emplace(target_sentences, table.entry_count,
                        [read = EntryReader(table)](size_t entry) mutable {
                          return read(entry).target.view();
                        });
    });
    const FisherTest test(source_sentences.size());
    parallel_shards(table.source_count, 1024, threads, [&](size_t begin, size_t end, int) {
      SourceReader read(table);
      for (size_t phrase = begin; phrase < end; ++phrase) {
        const EntryRange entries = read(phrase).entries;
        for (int64_t entry = entries.begin; entry < entries.end; ++entry) {
          const View<int32_t> with_source = sources->of(phrase), with_target = targets->of(entry);
          shared[entry] = count_shared(with_source, with_target);
          negative_log_p[entry] = test(with_source.size, with_target.size, shared[entry]);
        }
      }
    });
  });
  return {to_array(std::move(negative_log_p)), to_array(std::move(shared))};
}

}  // namespace
}  // namespace smt

PYBIND11_MODULE(_native, module) {
  using namespace smt;
  using namespace py::literals;
  report_damage();
  py::class_<Significance>(module, "Significance")
      .def_readonly("negative_log_p", &Significance::negative_log_p)
      .def_readonly("shared_sentences", &Significance::shared_sentences);
  module.def("significance", &significance, "table"_a, py::kw_only(), "source_text"_a,
             "target_text"_a, "threads"_a);
}
