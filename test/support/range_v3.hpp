// range-v3's views, as an independent answer. Include this before any other range-v3 header.
#pragma once

#include <sluice/range_v3.hpp>

#include <range/v3/view/drop.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/iota.hpp>
#include <range/v3/view/reverse.hpp>
#include <range/v3/view/stride.hpp>
#include <range/v3/view/take.hpp>
#include <range/v3/view/transform.hpp>

namespace rv = ranges::views;
