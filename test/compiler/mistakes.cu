// Calls that must not compile. Each is followed by words from the error that it has to give.
#include <sluice/algorithms/compact.hpp>
#include <sluice/algorithms/per_row.hpp>
#include <sluice/algorithms/reduce.hpp>
#include <sluice/algorithms/transform.hpp>

namespace sl = sluice;

// NOLINTBEGIN(misc-use-internal-linkage, misc-unused-parameters): only the compiler looks at these
namespace mistakes {

void make(sl::span<float> x, sl::span<const int> constant, sl::pitched_view<float> m, std::vector<float>& host) {
  const auto positive = [] SLUICE_FN(float v) { return v > 0; };
#ifdef SLUICE_MAKE_MISTAKES
  sl::sum(host);                                             // error 1: copy it to the device first
  sl::transform(x, constant, positive);                      // error 1: this destination is const
  (void)sl::views::zip(x, x | sl::compact(positive));        // error 1: filter later in the pipeline
  (void)sl::transform(sl::fallback, positive);               // error 1: put it on the step that runs
  sl::sum(sl::fallback)(sl::fallback, x);                    // error 1: give each step one policy
  (void)sl::compact(x, x);                                   // error 1: write sl::compact(x, out, keep)
  sl::transform(x.begin(), x.end(), host.begin(), positive); // error 1: host and device iterators are mixed
  m | sl::per_row(sl::sum(sl::fallback));                    // error 1: a lifted step takes no policy
#endif
}

} // namespace mistakes
// NOLINTEND(misc-use-internal-linkage, misc-unused-parameters)
