// What mistakes.cu needs, in one header so that it can be precompiled.
#ifndef SLUICE_MISTAKES_HPP // g++ warns of `#pragma once` in a file that it precompiles.
#define SLUICE_MISTAKES_HPP

#include <sluice/algorithms/arg_extreme.hpp>
#include <sluice/algorithms/compact.hpp>
#include <sluice/algorithms/count.hpp>
#include <sluice/algorithms/fanout.hpp>
#include <sluice/algorithms/make_closure.hpp>
#include <sluice/algorithms/mean.hpp>
#include <sluice/algorithms/per_bin.hpp>
#include <sluice/algorithms/per_key.hpp>
#include <sluice/algorithms/per_row.hpp>
#include <sluice/algorithms/per_segment.hpp>
#include <sluice/algorithms/per_window.hpp>
#include <sluice/algorithms/reduce.hpp>
#include <sluice/algorithms/scan.hpp>
#include <sluice/algorithms/transform.hpp>
#include <sluice/algorithms/unique.hpp>
#include <sluice/views/windows.hpp>

#endif
