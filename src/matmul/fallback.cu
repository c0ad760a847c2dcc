// The fallback for every built-in type.
#include <sluice/matmul/fallback.hpp>

#include "precompiled.hpp"

namespace SLUICE_NAMESPACE::detail {

SLUICE_PRECOMPILE(by_thrust, float, float);
SLUICE_PRECOMPILE(by_thrust, double, double);
SLUICE_PRECOMPILE(by_thrust, __half, __half);
SLUICE_PRECOMPILE(by_thrust, __half, float);
SLUICE_PRECOMPILE(by_thrust, __nv_bfloat16, __nv_bfloat16);
SLUICE_PRECOMPILE(by_thrust, __nv_bfloat16, float);
SLUICE_PRECOMPILE(by_thrust, std::int8_t, std::int32_t);
SLUICE_PRECOMPILE(by_thrust, std::uint8_t, std::int32_t);

} // namespace SLUICE_NAMESPACE::detail
