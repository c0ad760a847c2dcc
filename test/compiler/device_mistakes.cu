// Functions that nvcc alone would accept, and turn into a wrong result or an empty kernel.
#include <sluice/algorithms/reduce.hpp>
#include <sluice/algorithms/transform.hpp>

namespace sl = sluice;

// NOLINTBEGIN(misc-use-internal-linkage, misc-unused-parameters): only the compiler looks at these
namespace mistakes {

struct host_only {
  int operator()(int v) const { return v; }
};

void make(sl::span<int> x) {
#if SLUICE_MAKE_MISTAKES == 1
  x | sl::transform([] __device__(int v) { return v / 2.0; }) | sl::sum; // error 1: or state its return type
#elif SLUICE_MAKE_MISTAKES == 2
  sl::transform(x, x, host_only{}); // error 2: calling a __host__ function
#endif
}

} // namespace mistakes
// NOLINTEND(misc-use-internal-linkage, misc-unused-parameters)
