// Calls that <sluice/pipeline.hpp> cannot serve alone. Each gives one error, which names the header beside it.
#include <sluice/pipeline.hpp>

#ifdef ADDED_HEADERS
#include ADDED_HEADERS
#endif

namespace sl = sluice;

int main() { // NOLINT(*-exception-escape)
  sl::device_vector<int> x{3, 1, 2};
#if defined(ALONE) || defined(ADDED_HEADERS)
  sl::fill(sl::fallback, x, 1);
  sl::sum(sl::fallback, x);    // needs <sluice/fallback.hpp>
  sl::sort(sl::fallback, x);   // needs <sluice/algorithms/sort.hpp>
  sl::merge(x, x);             // needs <sluice/algorithms/merge.hpp>
  sl::shuffle(x, 1);           // needs <sluice/algorithms/shuffle.hpp>
  sl::sum(x.begin(), x.end()); // needs <sluice/sluice.hpp>
#endif
  sl::sort(x);
  return static_cast<int>(sl::sum(x));
}
