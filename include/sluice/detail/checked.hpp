// The checks on indices that SLUICE_CHECKED turns on.
#pragma once

#include <sluice/core/error.hpp>

#if defined(SLUICE_CHECKED) && SLUICE_COMPILES_FOR_GPU
#include <cuda_runtime.h>
#endif

namespace SLUICE_NAMESPACE::detail {

/// What an index is for. A number, because the host cannot read a string that is on the device.
enum class index_use : std::uint8_t { none, span, row, column, gather, offset };

struct bad_index {
  index_use use;
  index_t index;
  index_t length;
};

/// Host code throws it at the access, and the call that was running then puts its own name to it.
class index_error : public shape_error {
public:
  index_error(const char* who, const bad_index& what_was_wrong);

  bad_index cause;
};

/// Tells one file's device code where in host memory to note a bad index. It gives a `cudaError_t`.
using checked_file = int (*)(bad_index* place);

/// From then on, every call waits after each launch.
bool add_checked_file(checked_file file) noexcept;

#if defined(SLUICE_CHECKED) && SLUICE_COMPILES_FOR_GPU

// nvcc compiles each file's device code apart, so each file has these of its own.
// NOLINTBEGIN(*-dynamic-static-initializers, misc-use-anonymous-namespace)
static __device__ bad_index* place_for_bad_index;
static __device__ int has_bad_index;
[[maybe_unused]] static const bool file_is_checked = add_checked_file(
    [](bad_index* place) -> int { return cudaMemcpyToSymbol(place_for_bad_index, &place, sizeof(void*)); });

/// The access must not happen, so the kernel ends here. Only the first thread to come writes, and the rest wait for it.
[[maybe_unused]] static __device__ __noinline__ void stop_at(bad_index bad) {
  while (atomicExch(&has_bad_index, 1) != 0) {
    __nanosleep(1000);
  }
  if (place_for_bad_index != nullptr) {
    *place_for_bad_index = bad;
    __threadfence_system();
  }
  __trap();
}
// NOLINTEND(*-dynamic-static-initializers, misc-use-anonymous-namespace)

#endif

#ifdef SLUICE_CHECKED

template <class Index, class Length> SLUICE_FN void check_index(index_use use, Index index, Length length) {
  if (static_cast<std::uint64_t>(index) >= static_cast<std::uint64_t>(length)) {
    const bad_index bad{use, static_cast<index_t>(index), static_cast<index_t>(length)};
#ifdef __CUDA_ARCH__
    stop_at(bad);
#else
    throw index_error("operator[]", bad);
#endif
  }
}

#define SLUICE_CHECK_INDEX(use, index, length) detail::check_index(detail::index_use::use, index, length)
#else
#define SLUICE_CHECK_INDEX(use, index, length) static_cast<void>(0)
#endif

} // namespace SLUICE_NAMESPACE::detail
