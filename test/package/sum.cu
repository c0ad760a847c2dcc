#include "sum.hpp"

#include <sluice/algorithms/reduce.hpp>

std::int64_t SUM(const sluice::device_vector<int>& x) { return sluice::sum(x); }
