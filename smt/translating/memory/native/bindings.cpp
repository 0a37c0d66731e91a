// The module smt.translating.memory._native. `_native.pyi` describes it.

#include <optional>

#include "common/packed_bindings.h"
#include "common/parallel.h"
#include "memory.h"
#include "patches.h"
#include "tables/table_bindings.h"

namespace smt {
namespace {

using namespace py::literals;

void require(bool condition) {
  if (!condition) throw py::value_error("the arrays do not fit each other");
}

PackedRows rows_of(const py::handle& rows) {
  const PackedRows packed{packed_column_of(rows.attr("values")),
                          packed_column_of(rows.attr("offsets"))};
  require(packed.offsets.size > 0);
  return packed;
}

SideArrays side_of(const py::handle& side) {
  return {rows_of(side.attr("ids")), view<Code>(side.attr("codes")),
          vocabulary_of(side.attr("words"))};
}

PairArrays pairs_of(const py::handle& pairs) {
  const PairArrays arrays{side_of(pairs.attr("source")), side_of(pairs.attr("target")),
                          rows_of(pairs.attr("links"))};
  require(arrays.target.ids.size() == arrays.size() && arrays.links.size() == arrays.size());
  return arrays;
}

FuzzySettings fuzzy_settings_of(const py::handle& settings) {
  return {settings.attr("least_similarity").cast<float>(), settings.attr("matches").cast<size_t>(),
          settings.attr("compared").cast<size_t>(), settings.attr("effort").cast<float>()};
}

HintSettings hint_settings_of(const py::handle& settings) {
  auto number = [&](const char* name) { return settings.attr(name).cast<float>(); };
  return {fuzzy_settings_of(settings.attr("fuzzy")),
          number("match_weight"),
          number("unmatched_share"),
          settings.attr("samples").cast<size_t>(),
          number("old_weight"),
          number("recent_weight"),
          number("half_life"),
          number("per_context_word"),
          number("rare_share"),
          number("least_probability")};
}

// Copies records that consist of Elements into an array with a row for each record.
template <class Element, class Record>
py::array array_of(const std::vector<Record>& records) {
  std::vector<size_t> shape{records.size()};
  if (sizeof(Record) > sizeof(Element)) shape.push_back(sizeof(Record) / sizeof(Element));
  return Array<Element>(shape, reinterpret_cast<const Element*>(records.data()));
}

// A damaged file may hold a word that is empty, has a space or is not UTF-8. None may shift the
// numbers of the other words.
py::str joined(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) {
    text += text.empty() ? "" : " ";
    text += word.empty() || word.find_first_of(" \t\r") != word.npos ? "?" : word;
  }
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(text.data(), text.size(), "replace"));
}

py::dict fields_of(const Hints& hints) {
  return py::dict("words"_a = joined(hints.words), "phrases"_a = array_of<int32_t>(hints.phrases),
                  "phrase_words"_a = array_of<int32_t>(hints.phrase_words),
                  "phrase_links"_a = array_of<int32_t>(hints.phrase_links),
                  "phrase_values"_a = array_of<float>(hints.phrase_values),
                  "passages"_a = array_of<int32_t>(hints.passages),
                  "passage_weights"_a = array_of<float>(hints.passage_weights),
                  "strengths"_a = Array<float>(kChannels, hints.strengths.data()));
}

struct Consulted {
  std::vector<FuzzyMatch> matches;
  Hints hints;
};

std::vector<Consulted> consult(const Memory& memory, const py::object& sentences,
                               const py::object& lines, const std::vector<int32_t>& documents,
                               const py::object& chosen, int threads) {
  const auto words = ragged_view<Code>(sentences), wholes = ragged_view<Code>(lines);
  require(wholes.size() == words.size() && documents.size() == words.size() && threads > 0);
  const HintSettings settings = hint_settings_of(chosen);
  py::gil_scoped_release release;
  std::vector<Consulted> results(words.size());
  std::vector<Memory::Workspace> workspaces(std::min<size_t>(threads, words.size()));
  parallel_for(words.size(), threads, [&](size_t at, int worker) {
    const Query query{words[at], wholes[at], documents[at]};
    results[at].matches = memory.closest(query, settings.fuzzy, workspaces[worker].fuzzy);
    results[at].hints = memory.hints(query, results[at].matches, settings, workspaces[worker]);
  });
  return results;
}

Memory* new_memory(const py::object& index) {
  StoredIndex stored{pairs_of(index.attr("pairs")), rows_of(index.attr("postings")),
                     view<uint16_t>(index.attr("lengths"))};
  const py::object links = index.attr("counts");
  const LinkCounts counts{view<uint64_t>(links.attr("keys")), view<uint32_t>(links.attr("counts")),
                          view<int64_t>(links.attr("totals"))};
  require(stored.buckets.size() > 0 && stored.lengths.size == stored.size());
  require(counts.counts.size == counts.keys.size && counts.totals.size == 4);
  return new Memory{std::move(stored), counts};
}

void hide(Memory& memory, size_t first, size_t stop) {
  require(first <= stop && stop <= memory.stored.size());
  auto& hidden = memory.stored.hidden;
  hidden.resize(memory.stored.size());
  std::fill(hidden.begin() + first, hidden.begin() + stop, true);
}

void learn(Memory& memory, const py::object& pairs, const std::vector<int32_t>& documents) {
  const PairArrays arrays = pairs_of(pairs);
  require(documents.size() == arrays.size());
  py::gil_scoped_release release;
  for (size_t at = 0; at < arrays.size(); ++at)
    memory.learnt.add(memory.with_costs(arrays.read(at)), documents[at]);
}

void add_negations(Memory& memory, bool is_target, const py::array& words, bool are_explicit) {
  for (const Code word : view<Code>(words)) memory.negations.add(is_target, word, are_explicit);
}

std::vector<FuzzyMatch> closest(const Memory& memory, const py::array& words,
                                const py::object& chosen) {
  const Query query{view<Code>(words), {}, 0};
  const FuzzySettings settings = fuzzy_settings_of(chosen);
  FuzzySearch search;
  return without_gil([&] { return memory.closest(query, settings, search); });
}

py::tuple index_part(const py::object& source, const py::array& codes, const py::array& counts,
                     size_t buckets, size_t first, size_t stop) {
  const auto ids = ragged_view(source);
  const auto words = view<Code>(codes);
  const auto repeats = view<uint32_t>(counts);
  require(repeats.size == ids.size() && first <= stop);
  return to_arrays(
      without_gil([&] { return postings_of(ids, words, repeats, buckets, first, stop); }));
}

// Without tokens, the base of each patch is empty.
std::optional<SideArrays> tokens_of(const py::object& side) {
  return side.is_none() ? std::nullopt : std::optional(side_of(side));
}

py::tuple patches(const py::object& texts, const py::object& side, size_t first) {
  const Vocabulary wanted{ragged_view<uint8_t>(texts)};
  const auto tokens = tokens_of(side);
  require(!tokens || first + wanted.size() <= tokens->ids.size());
  return to_arrays(without_gil([&] {
    RaggedVector<uint8_t> rows;
    for (size_t at = 0; at < wanted.size(); ++at) {
      Patcher::append_patch(tokens ? tokens->joined(first + at) : "", wanted[at], rows.values);
      rows.end_row();
    }
    return rows;
  }));
}

struct PatchedTexts {
  View<uint8_t> patches;
  PackedColumn offsets;
  std::optional<SideArrays> tokens;

  py::bytes text(size_t row) const {
    require(row + 1 < offsets.size && (!tokens || row < tokens->ids.size()));
    const auto [begin, end] = checked_packed_range(offsets, row, patches.size);
    return Patcher::applied(tokens ? tokens->joined(row) : "", {patches.data + begin, end - begin});
  }
};

void bind_texts(py::module_& module) {
  module.def("patches", &patches, "texts"_a, "tokens"_a, "first"_a);
  py::class_<PatchedTexts>(module, "PatchedTexts")
      .def(
          py::init([](const py::array& patches, const py::object& offsets, const py::object& side) {
            return PatchedTexts{view<uint8_t>(patches), packed_column_of(offsets), tokens_of(side)};
          }),
          "patches"_a, "offsets"_a, "tokens"_a, py::keep_alive<1, 2>(), py::keep_alive<1, 3>(),
          py::keep_alive<1, 4>())
      .def("text", &PatchedTexts::text);
}

void bind_results(py::module_& module) {
  py::class_<FuzzyMatch>(module, "FuzzyMatch")
      .def_readonly("pair", &FuzzyMatch::pair)
      .def_readonly("similarity", &FuzzyMatch::similarity);
  py::class_<Place>(module, "Place")
      .def_readonly("pair", &Place::pair)
      .def_readonly("position", &Place::position);
  py::class_<Pair>(module, "AlignedPair").def_readonly("links", &Pair::links);
  py::class_<Consulted>(module, "Consulted")
      .def_property_readonly("closest",
                             [](const Consulted& consulted) -> std::optional<FuzzyMatch> {
                               if (consulted.matches.empty()) return std::nullopt;
                               return consulted.matches.front();
                             })
      .def("hint_fields", [](const Consulted& consulted) {
        return consulted.hints.empty() ? py::dict() : fields_of(consulted.hints);
      });
}

void bind_memory(py::module_& module) {
  py::class_<Memory>(module, "Memory")
      .def(py::init(&new_memory), "index"_a, py::keep_alive<1, 2>())
      .def("hide", &hide)
      .def("learn", &learn)
      .def("add_negations", &add_negations, "is_target"_a, "words"_a, "are_explicit"_a)
      .def("closest", &closest)
      .def("consult", &consult, "sentences"_a, py::kw_only(), "lines"_a, "documents"_a,
           "settings"_a, "threads"_a)
      .def("containing",
           [](const Memory& memory, const py::array& phrase, size_t count) {
             const auto words = view<Code>(phrase);
             return without_gil([&] { return memory.containing(words, count); });
           })
      .def("read", [](const Memory& memory, size_t pair) {
        require(pair < memory.stored.size() + memory.learnt.size());
        return memory.read(pair);
      });
  module.def("index_part", &index_part, "source"_a, "codes"_a, "counts"_a, py::kw_only(),
             "buckets"_a, "first"_a, "stop"_a);
}

}  // namespace
}  // namespace smt

PYBIND11_MODULE(_native, module) {
  smt::report_damage();
  smt::bind_results(module);
  smt::bind_memory(module);
  smt::bind_texts(module);
}
