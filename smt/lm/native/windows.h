// The first pass of estimation: a window for each token that the model predicts.
//
// A window is a row of `order` ids: the token, and then its history from the nearest word back. The
// history ends at <s>, and the rest of the row repeats that marker. Windows are bucketed by the
// word before the token, so all the contexts that end in one word come together.
#pragma once

#include <algorithm>
#include <numeric>

#include "common/views.h"

namespace smt {

struct Markers {
  uint32_t start, end;  // The ids of <s> and </s>.
};

// `lm_ids` gives the model's id for each id of `text`. The offsets of the result count windows.
inline RaggedVector<uint32_t> windows_of(RaggedView<> text, View<uint32_t> lm_ids,
                                         View<uint32_t> bucket_of_word, size_t order,
                                         Markers markers) {
  RaggedVector<uint32_t> buckets;
  std::vector<int64_t> places(bucket_of_word[bucket_of_word.size - 1] + 2);
  places[bucket_of_word[markers.start] + 1] += text.size();
  for (const int32_t word : text.values) ++places[bucket_of_word[lm_ids[word]] + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  buckets.offsets = places;
  buckets.values.resize(places.back() * order);
  std::vector<uint32_t> backwards;
  for (size_t sentence = 0; sentence < text.size(); ++sentence) {
    const View<int32_t> words = text[sentence];
    backwards.assign(words.size + 1 + order, markers.start);
    backwards[0] = markers.end;
    for (size_t at = 0; at < words.size; ++at) backwards[words.size - at] = lm_ids[words[at]];
    for (size_t token = 0; token <= words.size; ++token) {
      const int64_t place = places[bucket_of_word[backwards[token + 1]]]++;
      std::copy_n(&backwards[token], order, &buckets.values[place * order]);
    }
  }
  return buckets;
}

}  // namespace smt
