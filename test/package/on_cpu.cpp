#include "checks.hpp"

#include <sluice/algorithms/reduce.hpp>
#include <sluice/memory.hpp>

bool is_right_on_cpu() { return sluice::sum(sluice::device_vector<int>{1, 2, 3}) == 6; }
