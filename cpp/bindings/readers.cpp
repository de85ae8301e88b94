#include <cstdio>

#include "bindings/arrays.hpp"
#include "files/cells.hpp"
#include "files/xml_cutter.hpp"
#include "trees/readers/conllu.hpp"

namespace pysom::bindings {
namespace {

// Each file's bytes, or None if it is unreadable or has `limit` bytes or more.
py::list read_small_files(const std::vector<std::string>& paths, std::size_t limit) {
  std::vector<std::optional<std::string>> contents(paths.size());
  without_gil([&] {
    const auto buffer = std::make_unique_for_overwrite<char[]>(limit);
    for (std::size_t at = 0; at < paths.size(); ++at) {
      std::FILE* file = std::fopen(paths[at].c_str(), "rb");
      if (!file) continue;
      std::setbuf(file, nullptr);  // a buffer would cost a system call
      const std::size_t size = std::fread(buffer.get(), 1, limit, file);
      const bool is_whole = size < limit && !std::ferror(file);
      std::fclose(file);
      if (is_whole) contents[at].emplace(buffer.get(), size);
    }
  });
  py::list result;
  for (const auto& content : contents)
    result.append(content ? py::object(py::bytes(*content)) : py::none());
  return result;
}

}  // namespace

void register_readers(py::module_& module) {
  module.def("read_small_files", &read_small_files);
  py::class_<CellSplitter>(module, "CellSplitter")
      .def(py::init<char, int>())
      .def_readonly("row_line", &CellSplitter::row_line)
      .def_readonly("is_in_quotes", &CellSplitter::is_in_quotes)
      .def("feed",
           [](CellSplitter& splitter, std::string_view text, std::size_t most_rows) {
             require(text.ends_with('\n'), "the text must end with a line");
             return without_gil([&] { return splitter.feed(text, most_rows); });
           })
      .def("take", [](CellSplitter& splitter) {
        CellSplitter done = std::exchange(splitter, {' ', 0});
        return py::make_tuple(to_array(std::move(done.bytes)), to_array(std::move(done.ends)),
                              to_array(std::move(done.rows)));
      });
  py::class_<XmlCutter>(module, "XmlCutter")
      .def(py::init<std::vector<std::string>, std::size_t>())
      .def("held_bytes", &XmlCutter::held_bytes)
      .def("line", &XmlCutter::line)
      .def("feed", [](XmlCutter& cutter, std::string_view block) {
        py::list pieces;
        for (const XmlPiece& piece : without_gil([&] { return cutter.feed(block); }))
          pieces.append(
              py::make_tuple(py::bytes(piece.text), piece.repeated_lines, piece.first_line));
        return pieces;
      });
  py::class_<ConlluParser>(module, "ConlluParser")
      .def(py::init<bool, bool, std::vector<std::string>>())
      .def("feed", &ConlluParser::feed, py::call_guard<py::gil_scoped_release>())
      .def("finish", &ConlluParser::end_sentence)
      .def("release", [](ConlluParser& parser) {
        Sentences done = parser.release();
        return py::make_tuple(std::move(done.forest), done.lines, done.values, done.errors);
      });
}

}  // namespace pysom::bindings
