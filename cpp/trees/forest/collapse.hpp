#pragma once

#include "trees/forest/forest.hpp"

namespace pysom {

constexpr Index kLongestRepeat = 64;

// The preprocessing of Aiolli et al., section 5. From the leaves up, a run of up to
// kLongestRepeat sibling subtrees that directly repeats itself is kept once. Then each subtree
// that is a plain chain becomes one leaf, its labels joined by "/".
Forest collapse(const Forest& forest);

}  // namespace pysom
