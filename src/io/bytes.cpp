#include "io/bytes.h"

namespace gyrus {
namespace {

template <class Word, class Reverse>
inline void copy_reversed(char* __restrict to, const char* __restrict from, size_t count, Reverse reverse) {
  for (size_t i = 0; i < count; ++i) {
    Word word = 0;
    memcpy(&word, from + i * sizeof word, sizeof word);
    word = reverse(word);
    memcpy(to + i * sizeof word, &word, sizeof word);
  }
}

}  // namespace

#if defined(__x86_64__)
[[gnu::target_clones("avx2", "default")]]
#endif
void copy_words(void* to, const void* from, size_t count, size_t word_bytes, bool reverse) {
  if (count == 0) return;
  auto* target = static_cast<char*>(to);
  const auto* source = static_cast<const char*>(from);
  if (!reverse || word_bytes == 1) {
    memcpy(to, from, count * word_bytes);
  } else if (word_bytes == 2) {
    copy_reversed<u16>(target, source, count, [](u16 word) { return __builtin_bswap16(word); });
  } else if (word_bytes == 4) {
    copy_reversed<u32>(target, source, count, [](u32 word) { return __builtin_bswap32(word); });
  } else {
    copy_reversed<u64>(target, source, count, [](u64 word) { return __builtin_bswap64(word); });
  }
}

}  // namespace gyrus
