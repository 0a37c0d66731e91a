// The module smt.submodels.meaning._native, whose Python signature is in ../_native.pyi.
//
// It counts the words of phrase pairs that have no partner on the other side. ../word_pairs.py
// calls it for every entry of a phrase table.
#include <algorithm>

#include "common/arrays.h"
#include "common/hashing.h"

namespace smt {
namespace {

// For each word below `word_count`, where its keys start among the sorted `partners`.
std::vector<size_t> first_keys(View<int64_t> partners, size_t word_count) {
  std::vector<size_t> firsts(word_count + 1);
  size_t key = 0;
  for (size_t word = 0; word <= word_count; ++word) {
    while (key < partners.size && (partners[key] >> 32) < static_cast<int64_t>(word)) ++key;
    firsts[word] = key;
  }
  return firsts;
}

bool has_any(View<int64_t> keys, int32_t word, View<int32_t> candidates) {
  constexpr size_t kMostScanned = 16;
  for (const int32_t candidate : candidates) {
    const int64_t wanted = pack(word, candidate);
    if (keys.size <= kMostScanned ? std::count(keys.begin(), keys.end(), wanted) > 0
                                  : std::binary_search(keys.begin(), keys.end(), wanted))
      return true;
  }
  return false;
}

std::vector<int64_t> count_alone(RaggedView<> phrases, View<bool> is_watched, RaggedView<> others,
                                 View<int64_t> partners) {
  int32_t last_word = 0;
  for (const int32_t word : phrases.values) last_word = std::max(last_word, word);
  const std::vector<size_t> firsts = first_keys(partners, last_word + size_t{1});
  auto has_partner = [&](int32_t word, View<int32_t> candidates) {
    return word >= 0 && has_any({partners.data + firsts[word], firsts[word + 1] - firsts[word]},
                                word, candidates);
  };
  std::vector<int64_t> counts(phrases.size());
  for (size_t row = 0; row < phrases.size(); ++row)
    for (int64_t token = phrases.offsets[row]; token < phrases.offsets[row + 1]; ++token)
      if (is_watched[token]) counts[row] += !has_partner(phrases.values[token], others[row]);
  return counts;
}

Array<int64_t> lack_a_partner(const py::object& python_phrases, const py::object& is_watched,
                              const py::object& python_others, const py::object& partners) {
  const RaggedView<> phrases = ragged_view(python_phrases), others = ragged_view(python_others);
  const auto watched = view<bool>(is_watched);
  const auto keys = view<int64_t>(partners);
  if (phrases.size() != others.size() || watched.size != phrases.values.size)
    throw py::value_error("the phrases, their marks and the other phrases do not fit each other");
  return to_array(without_gil([&] { return count_alone(phrases, watched, others, keys); }));
}

}  // namespace
}  // namespace smt

PYBIND11_MODULE(_native, module) {
  using namespace pybind11::literals;
  module.def("lack_a_partner", &smt::lack_a_partner, "phrases"_a, pybind11::kw_only(),
             "is_watched"_a, "others"_a, "partners"_a);
}
