#pragma once

#include <sluice/memory.hpp>

// sum.cu, compiled for two architectures.
std::int64_t sum_75(const sluice::device_vector<int>& x);
std::int64_t sum_80(const sluice::device_vector<int>& x);
