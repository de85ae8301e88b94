#include "trees/forest/paths.hpp"

#include "bindings/arrays.hpp"

namespace pysom::bindings {

void register_paths(py::module_& module) {
  module.def(
      "find_paths", [](const Forest& forest, In<std::uint8_t> text_labels, std::uint8_t typing,
                       const std::vector<std::string_view>& types, int most_levels) {
        Paths found = without_gil([&] {
          return find_paths(forest, span_of(text_labels), Typing(typing), types, most_levels);
        });
        const auto array = [](auto& values) { return to_array(std::move(values)); };
        return py::dict("parents"_a = array(found.parents), "names"_a = array(found.names),
                        "steps"_a = array(found.steps), "levels"_a = array(found.levels),
                        "keys"_a = array(found.keys), "places"_a = array(found.places),
                        "links"_a = array(found.links), "texts"_a = to_list(found.texts),
                        "shapes"_a = array(found.shapes), "offsets"_a = array(found.offsets),
                        "paths"_a = array(found.paths), "lacking"_a = array(found.lacking),
                        "fewest"_a = array(found.fewest), "most"_a = array(found.most));
      });
}

}  // namespace pysom::bindings
