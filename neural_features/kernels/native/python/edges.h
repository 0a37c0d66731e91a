// The edges of a tree of prefixes: for a node and a word, the node that follows.
#pragma once

#include "arguments.h"
#include "common/hashing.h"

namespace smt {

class Edges {
 public:
  py::tuple follow(const Array<int64_t>& parents, const Array<int64_t>& words, uint32_t next_node) {
    const View<int64_t> from = view<int64_t>(parents), by = view<int64_t>(words);
    require(from.size == by.size);
    std::vector<int64_t> nodes(from.size), first_rows;
    for (size_t row = 0; row < from.size; ++row) {
      nodes[row] = children_.insert(pack(from[row], by[row]), next_node);
      if (nodes[row] == next_node) ++next_node, first_rows.push_back(row);
    }
    return py::make_tuple(to_array(std::move(nodes)), to_array(std::move(first_rows)));
  }

  void replace(const Array<int64_t>& parents, const Array<int64_t>& words,
               const Array<int64_t>& nodes) {
    const View<int64_t> from = view<int64_t>(parents), by = view<int64_t>(words);
    const int64_t* children = values_of<int64_t>(nodes, from.size);
    require(from.size == by.size);
    children_.clear();
    for (size_t row = 0; row < from.size; ++row)
      children_.insert(pack(from[row], by[row]), children[row]);
  }

 private:
  IndexMap children_;
};

}  // namespace smt
