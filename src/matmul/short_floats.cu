// The kernels for half and bfloat16.
#include "precompiled.hpp"

namespace SLUICE_NAMESPACE::detail {

SLUICE_PRECOMPILE(by_kernels, __half, __half);
SLUICE_PRECOMPILE(by_kernels, __half, float);
SLUICE_PRECOMPILE(by_kernels, __nv_bfloat16, __nv_bfloat16);
SLUICE_PRECOMPILE(by_kernels, __nv_bfloat16, float);

} // namespace SLUICE_NAMESPACE::detail
