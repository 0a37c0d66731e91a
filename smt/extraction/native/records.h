// Phrase pairs as strings of bytes, which can be spilled to disk and sorted without the corpus.
//
// A pass of extraction writes records with `RecordWriter` into the `Buckets` of buckets.h. The next
// pass groups a bucket of them with grouping.h, and reads their tails with `TailReader`.
//
// A record is a key and a tail, after three bytes that give the sizes of the two phrases and of the
// tail. The key is the source phrase, a zero byte and the target phrase, so keys sort as the
// entries of a table do. The tail starts with the pair's `Evidence`.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

#include "common/prefetch.h"
#include "common/views.h"

namespace smt {

using Bytes = std::string_view;

// Word ids as bytes. An id is big-endian and as narrow as the vocabulary allows. Its first byte is
// never zero, because a zero ends a key's first phrase.
class WordCode {
 public:
  explicit WordCode(uint64_t vocabulary_size) {
    for (; vocabulary_size > uint64_t{255} * bias_; bias_ <<= 8) ++width_;
  }

  int width() const { return width_; }
  int words_in(Bytes phrase) const {
    return static_cast<uint8_t>(phrase.size()) / static_cast<uint8_t>(width_);
  }

  std::string encode(View<int32_t> words) const {
    std::string bytes;
    for (uint32_t word : words)
      for (int byte = width_; byte-- > 0;) bytes += static_cast<char>((word + bias_) >> 8 * byte);
    return bytes;
  }

  void decode(Bytes bytes, RaggedVector<>& rows) const {
    for (size_t first = 0; first < bytes.size(); first += width_) {
      uint32_t word = 0;
      for (int byte = 0; byte < width_; ++byte)
        word = word << 8 | static_cast<uint8_t>(bytes[first + byte]);
      rows.values.push_back(word - bias_);
    }
    rows.end_row();
  }

 private:
  int width_ = 1;
  uint32_t bias_ = 1;
};

class Record {
 public:
  static constexpr size_t kSizes = 3;

  explicit Record(const char* start) : start_(start) {}

  Bytes source() const { return {start_ + kSizes, size(0)}; }
  Bytes target() const { return {start_ + kSizes + size(0) + 1, size(1)}; }
  Bytes key() const { return {start_ + kSizes, size(0) + 1 + size(1)}; }
  Bytes tail() const { return {key().data() + key().size(), size(2)}; }
  Bytes whole() const { return {start_, size()}; }
  void prefetch() const { load_early(start_); }
  size_t size() const { return kSizes + key().size() + size(2); }

 private:
  size_t size(int part) const { return static_cast<uint8_t>(start_[part]); }

  const char* start_;
};

// With phrases of up to 20 words, each part of a record stays under 256 bytes.
constexpr size_t kLongestRecord = Record::kSizes + 3 * 256;
// Bytes are copied in chunks, so this many readable bytes must follow a phrase or a record.
constexpr size_t kChunk = 16;

// Short copies of a fixed size are much quicker than a call to memcpy. Returns the end of the copy.
inline char* copy_in_chunks(Bytes bytes, char* to) {
  std::memcpy(to, bytes.data(), kChunk);
  for (size_t at = kChunk; at < bytes.size(); at += kChunk)
    std::memcpy(to + at, &bytes[at], kChunk);
  return to + bytes.size();
}

// Builds a record at `bytes`, where there must be room for kLongestRecord bytes.
class RecordWriter {
 public:
  RecordWriter(char* bytes, Bytes source, Bytes target) : bytes_(bytes) {
    bytes_[0] = source.size();
    bytes_[1] = target.size();
    add(source);
    add_byte(0);
    add(target);
    tail_ = size_;
  }

  void add(Bytes bytes) { size_ = copy_in_chunks(bytes, bytes_ + size_) - bytes_; }
  void add_byte(uint8_t byte) { bytes_[size_++] = byte; }
  void add_float(float value) {
    std::memcpy(bytes_ + size_, &value, sizeof value);
    size_ += sizeof value;
  }
  void add_count(uint64_t count) {
    for (; count >= 128; count >>= 7) add_byte(count | 128);
    add_byte(count);
  }

  Bytes finish() {
    bytes_[2] = size_ - tail_;
    return {bytes_, size_};
  }

 private:
  char* bytes_;
  size_t size_ = Record::kSizes, tail_;
};

class TailReader {
 public:
  explicit TailReader(Bytes tail) : next_(tail.data()) {}

  Bytes bytes(size_t size) { return {(next_ += size) - size, size}; }
  uint8_t byte() { return *next_++; }
  float real() {
    float value;
    std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
    return value;
  }
  uint64_t count() {
    uint64_t count = 0;
    for (int shift = 0;; shift += 7) {
      const uint8_t next = byte();
      count |= uint64_t{next & 127u} << shift;
      if (next < 128) return count;
    }
  }

 private:
  const char* next_;
};

// The word links inside a phrase pair, and the lexical weights that follow from them.
struct Evidence {
  int sources, targets;  // The lengths of the two phrases.
  Bytes links;           // A bit for each combination of a source word and a target word.
  float direct, inverse;
  uint8_t loose_edges;  // 1 if the source starts or ends with an unaligned word, plus 2 if the
                        // target does.

  static size_t link_bytes(int sources, int targets) { return (sources * targets + 7) / 8; }

  static Evidence read(TailReader& tail, int sources, int targets) {
    return {sources,     targets,     tail.bytes(link_bytes(sources, targets)),
            tail.real(), tail.real(), tail.byte()};
  }

  void write(RecordWriter& record) const {
    record.add(links);
    record.add_float(direct);
    record.add_float(inverse);
    record.add_byte(loose_edges);
  }

  // `kinds_of` in ../thinning.py gives the same number.
  int kind() const { return 4 * sources + loose_edges; }

  bool linked(int f, int e) const {
    const int bit = e * sources + f;
    return links[bit / 8] >> bit % 8 & 1;
  }
};

}  // namespace smt
