// The matrix product. A plain C++ compiler can build a file that includes only this header, and that
// multiplies stored or transposed matrices of the built-in types.
#pragma once

#include <sluice/matmul/view.hpp>
