// Containers, spans and copies. A plain C++ compiler can build a file that includes only this header.
#ifndef SLUICE_MEMORY_HPP
#define SLUICE_MEMORY_HPP

#include <sluice/core/graph.hpp>
#include <sluice/core/stream.hpp>
#include <sluice/memory/bit_mask.hpp>
#include <sluice/memory/copy.hpp>
#include <sluice/memory/device_matrix.hpp>
#include <sluice/memory/device_value.hpp>
#include <sluice/memory/device_vector.hpp>
#include <sluice/memory/pinned_vector.hpp>
#include <sluice/memory/pitched_view.hpp>
#include <sluice/memory/print.hpp>
#include <sluice/memory/span.hpp>

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/copy.hpp>

#include <cuda/functional>
#include <cuda/std/span>

#include <chrono>
#include <iomanip>
#include <sstream>
#endif
