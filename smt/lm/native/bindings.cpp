// Formats the n-gram lines of an ARPA file.
#include "table_bindings.h"

namespace smt {
namespace {

struct Level {
  View<int32_t> context, word;
  View<float> log_probability, backoff;
};

void append_words(std::string& text, const Vocabulary& words, const Level* level, size_t order,
                  int32_t ngram) {
  if (order > 1) {
    append_words(text, words, level - 1, order - 1, level->context[ngram]);
    text += ' ';
  }
  text += words[level->word[ngram]];
}

// The lines of rows `begin` to `end` of the last of `orders`.
py::bytes format_ngrams(const py::object& vocabulary, const py::list& orders, size_t begin,
                        size_t end, bool with_backoff) {
  const Vocabulary words = vocabulary_of(vocabulary);
  std::vector<Level> levels;
  for (const auto& order : orders)
    levels.push_back({view<int32_t>(order.attr("context")), view<int32_t>(order.attr("word")),
                      view<float>(order.attr("log_probability")),
                      view<float>(order.attr("backoff"))});
  return without_gil([&] {
    const Level& level = levels.back();
    std::string text;
    for (size_t ngram = begin; ngram < std::min(end, level.word.size); ++ngram) {
      append_number(text, level.log_probability[ngram]);
      text += '\t';
      append_words(text, words, &level, levels.size(), ngram);
      if (with_backoff) append_number(text += '\t', level.backoff[ngram]);
      text += '\n';
    }
    return text;
  });
}

}  // namespace
}  // namespace smt

PYBIND11_MODULE(_native, module) { module.def("format_ngrams", &smt::format_ngrams); }
