#pragma once
// What comes before and after Lexbor, which parses HTML. Its tree is taken over as the markup that
// it writes back: that is quicker than visiting its nodes from Python, and needs no GIL.

#include <string>

#include "trees/forest/forest.hpp"

namespace pysom {

// The line and cause of a tag that is past the limits, or line 0. Lexbor has no limits, and its
// time grows with the square of the depth and of a tag's attributes.
std::pair<Index, std::string> check_html_limits(std::string_view page);

// Adds a tree for one element as Lexbor wrote it, with every end tag and all values quoted.
void add_html(ForestBuilder& builder, std::string_view element, bool reads_text,
              bool reads_attributes);

}  // namespace pysom
