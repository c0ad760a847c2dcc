// The kernels for float, in each precision, and for double.
#include "precompiled.hpp"

namespace SLUICE_NAMESPACE::detail {

SLUICE_PRECOMPILE(by_kernels, float, float);
SLUICE_PRECOMPILE(by_kernels, double, double);

} // namespace SLUICE_NAMESPACE::detail
