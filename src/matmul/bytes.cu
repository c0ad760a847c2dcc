// The kernels for 8-bit integers.
#include "precompiled.hpp"

namespace SLUICE_NAMESPACE::detail {

SLUICE_PRECOMPILE(by_kernels, std::int8_t, std::int32_t);
SLUICE_PRECOMPILE(by_kernels, std::uint8_t, std::int32_t);

} // namespace SLUICE_NAMESPACE::detail
