// Cutting UTF-8 lines into words, and numbering the words.
//
// Give a WordNumbering one block of whole lines after another. It returns the ids of each block,
// and `spellings` holds the words that the ids stand for.
#pragma once

#include <cstring>
#include <string_view>

#include "common/hashing.h"
#include "common/text_fields.h"
#include "common/views.h"

namespace smt {

// The bytes of the white space character at `at`, or 0 if there is none. White space is what
// Python's str.split() takes for it.
inline size_t space_at(std::string_view text, size_t at) {
  const uint8_t first = text[at];
  if (first <= ' ') return first >= 0x1c || (first >= '\t' && first <= '\r');
  if (first < 0xc2 || first > 0xe3) return 0;
  auto bits = [&](size_t ahead) { return at + ahead < text.size() ? text[at + ahead] & 0x3f : 0; };
  if (first < 0xe0) return first == 0xc2 && (bits(1) == 0x05 || bits(1) == 0x20) ? 2 : 0;
  const int code = (first & 0x0f) << 12 | bits(1) << 6 | bits(2);
  const bool is_space = code == 0x1680 || (code >= 0x2000 && code <= 0x200a) || code == 0x2028 ||
                        code == 0x2029 || code == 0x202f || code == 0x205f || code == 0x3000;
  return is_space ? 3 : 0;
}

template <class Visit>
void for_each_word(std::string_view line, Visit visit) {
  for (size_t at = 0; at < line.size();) {
    const size_t start = at;
    size_t space = 0;
    while (at < line.size() && !(space = space_at(line, at))) ++at;
    if (at > start) visit(line.substr(start, at - start));
    at += space;
  }
}

// Whether the only white space in the lines is a single plain space between two words.
inline bool is_single_spaced(std::string_view lines) {
  bool is_untidy = false;
  char before = '\n';
  for (size_t at = 0; at < lines.size(); before = lines[at++]) {
    const char byte = lines[at];
    is_untidy |= (byte == ' ') & ((before == ' ') | (before == '\n'));
    is_untidy |= (byte == '\n') & (before == ' ');
    if (static_cast<int8_t>(byte) < ' ' && byte != '\n') is_untidy |= space_at(lines, at) > 0;
  }
  return !is_untidy && before != ' ';
}

// Numbers words in the order in which they are first seen.
class WordNumbering {
 public:
  RaggedVector<> number(std::string_view block) {
    RaggedVector<> ids;
    for_each_line(block, [&](std::string_view line) {
      for_each_word(line, [&](std::string_view word) { ids.values.push_back(id_of(word)); });
      ids.end_row();
    });
    return ids;
  }

  const RaggedVector<uint8_t>& spellings() const { return spellings_; }

 private:
  int32_t id_of(std::string_view word) {
    // If another word has the same key, this word tries the next key of its own sequence.
    for (uint64_t key = std::hash<std::string_view>()(word);; key = hash_more(key, 1)) {
      const uint32_t id = ids_.insert(key, spellings_.size());
      if (id == spellings_.size()) spellings_.add_row(word);
      const size_t start = spellings_.offsets[id], size = spellings_.offsets[id + 1] - start;
      if (size == word.size() && !std::memcmp(&spellings_.values[start], word.data(), size))
        return id;
    }
  }

  IndexMap ids_;
  RaggedVector<uint8_t> spellings_;
};

}  // namespace smt
