// The two passes of table_encoder.h, as decoder/model/table_writer.py calls them.
#pragma once

#include "tables/table_bindings.h"
#include "tables/table_encoder.h"

namespace smt {

inline void bind_table_writing(py::module_& module) {
  using namespace py::literals;
  py::class_<TableEncoder>(module, "TableEncoder")
      .def(py::init<size_t, size_t, size_t, size_t>(), py::kw_only(), "source_words"_a,
           "target_words"_a, "score_count"_a, "reordering_count"_a)
      .def("add",
           [](TableEncoder& encoder, const py::object& python_part) {
             const PartView part = part_view_of(python_part);
             auto sources = without_gil([&] { return encoder.add_sources(part); });
             auto entries = without_gil([&] { return encoder.add_entries(part); });
             return py::make_tuple(to_array(std::move(sources)), to_array(std::move(entries)));
           })
      .def("take_uses",
           [](TableEncoder& encoder, size_t palette) {
             return to_array(std::move(encoder.uses.at(palette)));
           })
      .def("take_rows",
           [](TableEncoder& encoder, size_t palette) {
             return to_array(std::move(encoder.rows.at(palette)));
           })
      .def("take_link_patterns",
           [](TableEncoder& encoder) { return to_arrays(std::move(encoder.link_patterns)); });
  module.def("encode_symbols", [](const py::object& python_symbols, const py::list& python_codes) {
    const auto symbols = view<uint32_t>(python_symbols);
    std::array<View<uint32_t>, kPalettes> codes;
    for (size_t palette = 0; palette < kPalettes; ++palette)
      codes[palette] = view<uint32_t>(python_codes[palette]);
    EncodedSymbols encoded = without_gil([&] { return encode_symbols(symbols, codes); });
    return py::make_tuple(to_array(std::move(encoded.bytes)),
                          to_array(std::move(encoded.block_starts)));
  });
}

}  // namespace smt
