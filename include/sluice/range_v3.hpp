// Makes range-v3 0.12 compile under nvcc. Include it before any of range-v3's own headers.
#pragma once

#ifdef __NVCC__

#ifdef RANGES_V3_UTILITY_SEMIREGULAR_BOX_HPP
#error "sluice: include <sluice/range_v3.hpp> before any range-v3 header"
#endif

// nvcc names the parameter of every `operator T&` after the first such template that it saw, which is the
// standard library's. range-v3's box has to use that name too.
#include <functional>

#include <range/v3/functional/reference_wrapper.hpp>
#pragma push_macro("T")
#undef T
#define T _Tp
#include <range/v3/utility/semiregular_box.hpp>
#pragma pop_macro("T")

#endif
