// Collecting records for the buckets of the next pass.
//
// Write a record at room(), and call keep() unless it is to be overwritten. finish() then puts each
// bucket's records together.
#pragma once

#include <memory>
#include <numeric>

#include "records.h"

namespace smt {

// Memory that is not cleared first, as that of a vector would be.
class RawBytes {
 public:
  explicit RawBytes(size_t size = 0) : bytes_(new char[size]), size_(size) {}

  char* data() const { return bytes_.get(); }
  size_t size() const { return size_; }

 private:
  std::unique_ptr<char[]> bytes_;
  size_t size_;
};

struct FilledBuckets {
  RawBytes bytes;
  std::vector<int64_t> offsets;
};

class Buckets {
 public:
  explicit Buckets(size_t count) : sizes_(count) {}

  size_t count() const { return sizes_.size(); }
  char* kept_bytes() const { return bytes_.data(); }

  void expect(size_t size) {
    RawBytes larger(size_ + size + kLongestRecord);
    std::memcpy(larger.data(), bytes_.data(), size_);
    bytes_ = std::move(larger);
  }

  char* room() {
    if (size_ + kLongestRecord > bytes_.size()) expect(size_ / 2);
    return bytes_.data() + size_;
  }

  void keep(Bytes record, uint32_t bucket) {
    size_ += record.size();
    sizes_[bucket] += record.size();
    bucket_of_record_.push_back(bucket);
  }

  FilledBuckets finish() const {
    FilledBuckets filled{RawBytes(size_), std::vector<int64_t>(count() + 1)};
    std::partial_sum(sizes_.begin(), sizes_.end(), filled.offsets.begin() + 1);
    std::vector<int64_t> places = filled.offsets;
    const char* next = bytes_.data();
    for (const uint32_t bucket : bucket_of_record_) {
      const size_t size = Record(next).size();
      std::memcpy(filled.bytes.data() + places[bucket], next, size);
      places[bucket] += size;
      next += size;
    }
    return filled;
  }

 private:
  RawBytes bytes_;
  size_t size_ = 0;
  std::vector<int64_t> sizes_;
  std::vector<uint32_t> bucket_of_record_;
};

}  // namespace smt
