// `matmul`, which is in matmul/multiply.hpp.
#include <sluice/matmul.hpp>
