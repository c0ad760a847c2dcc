// range-v3's views, as an independent answer. Include this before any other range-v3 header.
#pragma once

#ifdef __NVCC__
// nvcc names the parameter of every `operator T&` after the first such template that it saw, which is the
// standard library's. range-v3's box has to use that name too.
#include <functional>

#include <range/v3/functional/reference_wrapper.hpp>
#define T _Tp
#include <range/v3/utility/semiregular_box.hpp>
#undef T
#endif

#include <range/v3/view/drop.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/iota.hpp>
#include <range/v3/view/reverse.hpp>
#include <range/v3/view/stride.hpp>
#include <range/v3/view/take.hpp>
#include <range/v3/view/transform.hpp>

namespace rv = ranges::views;
