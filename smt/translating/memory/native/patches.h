// Texts as patches to their tokens, so that a memory stores no text twice.
//
// The base of a text is its tokens with a space between them. A patch is a series of edits, each of
// three variable-length numbers and some bytes: how many bytes of the base to keep, how many to
// drop, how many to insert, and the inserted bytes. The rest of the base is kept, so text that was
// tokenised already has an empty patch.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "tables/damage.h"

namespace smt {

class Patcher {
 public:
  static void append_patch(std::string_view base, std::string_view text,
                           std::vector<uint8_t>& patch) {
    const size_t start = patch.size();
    for (std::string_view old = base, wanted = text; old != wanted;) {
      const size_t kept =
          std::mismatch(old.begin(), old.end(), wanted.begin(), wanted.end()).first - old.begin();
      const auto [dropped, inserted] = shortest_edit(old.substr(kept), wanted.substr(kept));
      append_edit(kept, dropped, wanted.substr(kept, inserted), patch);
      old.remove_prefix(kept + dropped);
      wanted.remove_prefix(kept + inserted);
    }
    if (patch.size() - start <= text.size()) return;
    patch.resize(start);
    append_edit(0, base.size(), text, patch);
  }

  static std::string applied(std::string_view base, View<uint8_t> patch) {
    std::string text;
    for (size_t at = 0; at < patch.size;) {
      const size_t kept = number(patch, at), dropped = number(patch, at);
      const size_t inserted = number(patch, at);
      if (kept + dropped > base.size() || inserted > patch.size - at) damaged(patch.data);
      text.append(base.substr(0, kept)).append(patch.data + at, patch.data + at + inserted);
      base.remove_prefix(kept + dropped);
      at += inserted;
    }
    return text.append(base);
  }

 private:
  // An edit ends where this many bytes agree again. The search for that place is limited, and
  // beyond the limit the whole rest of the text is inserted.
  static constexpr size_t kAgreeing = 3, kLongestEdit = 48;
  static constexpr int kWidestNumber = 35;  // In bits.

  // How many bytes to drop from `old` and to insert from `wanted`, which start differently.
  static std::pair<size_t, size_t> shortest_edit(std::string_view old, std::string_view wanted) {
    for (size_t both = 1; both <= kLongestEdit; ++both)
      for (size_t dropped = 0; dropped <= std::min(both, old.size()); ++dropped)
        if (const size_t inserted = both - dropped;
            inserted <= wanted.size() &&
            old.substr(dropped, kAgreeing) == wanted.substr(inserted, kAgreeing))
          return {dropped, inserted};
    return {old.size(), wanted.size()};
  }

  static void append_edit(size_t kept, size_t dropped, std::string_view inserted,
                          std::vector<uint8_t>& patch) {
    for (size_t value : {kept, dropped, inserted.size()}) {
      for (; value >= 0x80; value >>= 7) patch.push_back(value | 0x80);
      patch.push_back(value);
    }
    patch.insert(patch.end(), inserted.begin(), inserted.end());
  }

  // Seven bits to a byte, lowest first. The top bit says that another byte follows.
  static size_t number(View<uint8_t> patch, size_t& at) {
    size_t value = 0;
    for (int shift = 0; shift < kWidestNumber && at < patch.size; shift += 7) {
      value |= size_t{patch[at] & 0x7Fu} << shift;
      if (patch[at++] < 0x80) return value;
    }
    damaged(patch.data);
  }
};

}  // namespace smt
