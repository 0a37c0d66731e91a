// The module smt.corpus._native, whose Python signatures are in ../_native.pyi.
#include <pybind11/stl.h>

#include "common/arrays.h"
#include "link_text.h"

namespace smt {
namespace {

// The result of parse_links() as Python sees it.
struct LinkArrays {
  py::tuple source;
  Array<int32_t> target;
  bool is_faulty;
  std::optional<Link> outside;
};

py::tuple number(WordNumbering& numbering, std::string_view block) {
  return to_arrays(without_gil([&] { return numbering.number(block); }));
}

py::tuple spellings(const WordNumbering& numbering) {
  return to_arrays(RaggedVector<uint8_t>(numbering.spellings()));
}

LinkArrays parse(std::string_view block, const py::object& source_lengths,
                 const py::object& target_lengths) {
  const auto sources = view<int64_t>(source_lengths), targets = view<int64_t>(target_lengths);
  ParsedLinks parsed = without_gil([&] { return parse_links(block, sources, targets); });
  return {to_arrays(std::move(parsed.source)), to_array(std::move(parsed.target)), parsed.is_faulty,
          parsed.outside};
}

std::string format(const py::object& source, const py::object& target) {
  const auto sources = ragged_view(source);
  const auto targets = view<int32_t>(target);
  if (targets.size != sources.values.size) throw py::value_error("a link lacks one of its ends");
  return without_gil([&] { return format_links(sources, targets); });
}

}  // namespace
}  // namespace smt

PYBIND11_MODULE(_native, module) {
  using namespace smt;
  py::class_<WordNumbering>(module, "WordNumbering")
      .def(py::init<>())
      .def("number", &number, py::arg("block"))
      .def("spellings", &spellings);
  py::class_<LinkArrays>(module, "ParsedLinks")
      .def_readonly("source", &LinkArrays::source)
      .def_readonly("target", &LinkArrays::target)
      .def_readonly("is_faulty", &LinkArrays::is_faulty)
      .def_readonly("outside", &LinkArrays::outside);
  module.def("is_single_spaced", &is_single_spaced, py::arg("lines"));
  module.def("parse_links", &parse, py::arg("block"), py::arg("source_lengths"),
             py::arg("target_lengths"));
  module.def("format_links", &format, py::arg("source"), py::arg("target"));
}
