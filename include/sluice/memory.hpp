// Containers, spans and copies. A plain C++ compiler can build a file that includes only this header.
#pragma once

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
