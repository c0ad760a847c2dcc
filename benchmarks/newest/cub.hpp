// Calls of a newer CUB than the toolkit's. They are in a shared library, so that the two versions never meet.
#pragma once

#include <cstddef>

// Each is called as CUB's own are: first with no scratch, to learn its size. They return CUDA's status.
namespace newest_cub {

#pragma GCC visibility push(default)

/// Such as "CUB 3.5".
const char* name();

int find_negative(void* scratch, std::size_t& bytes, const float* x, int size, int* index);
int sum(void* scratch, std::size_t& bytes, const float* x, int size, float* total);
int keep_below(void* scratch, std::size_t& bytes, const float* x, int size, float limit, float* out, int* count);
int scan(void* scratch, std::size_t& bytes, const float* x, int size, float* out);
int scan_segments(void* scratch, std::size_t& bytes, const float* x, const int* offsets, int segments, float* out);
int sort_segments(void* scratch, std::size_t& bytes, const float* x, int size, const int* offsets, int segments,
                  float* out);

#pragma GCC visibility pop

} // namespace newest_cub
