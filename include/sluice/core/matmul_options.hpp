// `scale`, `epilogue`, `precision`, `semiring` and `batch`.
#pragma once

#include <sluice/matmul/options.hpp>
