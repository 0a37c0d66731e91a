// Reading and writing lines of word links, such as "0-0 1-2".
#pragma once

#include <optional>
#include <utility>

#include "words.h"

namespace smt {

using Link = std::pair<int32_t, int32_t>;  // A source and a target position.

struct ParsedLinks {
  RaggedVector<> source;  // A row for each line before the first faulty one.
  std::vector<int32_t> target;
  bool is_faulty = false;
  std::optional<Link> outside;  // The fault, unless it is a word that is no link at all.
};

inline std::optional<Link> parse_link(std::string_view word) {
  constexpr size_t kMostDigits = 9;
  size_t at = 0;
  auto position = [&] {
    const size_t start = at;
    int32_t value = 0;
    for (; at < word.size() && at - start < kMostDigits && word[at] >= '0' && word[at] <= '9'; ++at)
      value = 10 * value + (word[at] - '0');
    return at > start ? value : -1;
  };
  const int32_t source = position();
  if (source < 0 || at == word.size() || word[at++] != '-') return {};
  const int32_t target = position();
  if (target < 0 || at != word.size()) return {};
  return Link{source, target};
}

// Each line's links come out sorted and without repeats. There must be a length for each line.
inline ParsedLinks parse_links(std::string_view block, View<int64_t> source_lengths,
                               View<int64_t> target_lengths) {
  ParsedLinks parsed;
  std::vector<Link> links;
  for_each_line(block, [&](std::string_view line) {
    const size_t pair = parsed.source.size();
    if (pair >= std::min(source_lengths.size, target_lengths.size))
      throw std::invalid_argument("there are more lines of links than sentence pairs");
    links.clear();
    for_each_word(line, [&](std::string_view word) {
      if (parsed.is_faulty) return;
      const std::optional<Link> link = parse_link(word);
      if (link && link->first < source_lengths[pair] && link->second < target_lengths[pair])
        return links.push_back(*link);
      parsed.is_faulty = true;
      parsed.outside = link;
    });
    if (parsed.is_faulty) return;
    if (!std::is_sorted(links.begin(), links.end())) std::sort(links.begin(), links.end());
    links.erase(std::unique(links.begin(), links.end()), links.end());
    for (const auto& [source, target] : links) {
      parsed.source.values.push_back(source);
      parsed.target.push_back(target);
    }
    parsed.source.end_row();
  });
  return parsed;
}

// Writes a line, which ends in a newline, for each row of `source`.
inline std::string format_links(RaggedView<> source, View<int32_t> target) {
  std::string text;
  auto append = [&](int32_t position) {
    char digits[12];
    text.append(digits, std::to_chars(digits, digits + sizeof digits, position).ptr - digits);
  };
  for (size_t pair = 0; pair < source.size(); ++pair) {
    for (int64_t link = source.offsets[pair]; link < source.offsets[pair + 1]; ++link) {
      if (link > source.offsets[pair]) text += ' ';
      append(source.values[link]);
      text += '-';
      append(target[link]);
    }
    text += '\n';
  }
  return text;
}

}  // namespace smt
