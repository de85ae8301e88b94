#pragma once

#include <cstdint>
#include <string>

namespace pysom {

inline void append_utf8(std::uint32_t code, std::string& text) {
  constexpr std::uint32_t kLeads[] = {0, 0xc0, 0xe0, 0xf0};
  const int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  text += char(kLeads[following] | (code >> (6 * following)));
  for (int i = following - 1; i >= 0; --i) text += char(0x80 | ((code >> (6 * i)) & 0x3f));
}

}  // namespace pysom
