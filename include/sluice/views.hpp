// Every lazy view.
#pragma once

#include <sluice/views/as_matrix.hpp>
#include <sluice/views/broadcast.hpp>
#include <sluice/views/drop.hpp>
#include <sluice/views/elements.hpp>
#include <sluice/views/enumerate.hpp>
#include <sluice/views/filter.hpp>
#include <sluice/views/gather.hpp>
#include <sluice/views/gather_rows.hpp>
#include <sluice/views/indices.hpp>
#include <sluice/views/iota.hpp>
#include <sluice/views/lookup.hpp>
#include <sluice/views/random.hpp>
#include <sluice/views/repeat.hpp>
#include <sluice/views/reverse.hpp>
#include <sluice/views/select.hpp>
#include <sluice/views/stride.hpp>
#include <sluice/views/take.hpp>
#include <sluice/views/tee.hpp>
#include <sluice/views/transform.hpp>
#include <sluice/views/transform_indexed.hpp>
#include <sluice/views/transpose.hpp>
#include <sluice/views/windows.hpp>
#include <sluice/views/zip.hpp>
