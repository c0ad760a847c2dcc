// All of sluice, but for the Thrust names in compat.hpp.
#pragma once

#include <sluice/compat/forms/folding.hpp>
#include <sluice/compat/forms/merging.hpp>
#include <sluice/compat/forms/placing.hpp>
#include <sluice/compat/forms/searching.hpp>
#include <sluice/compat/forms/shuffling.hpp>
#include <sluice/compat/forms/sorting.hpp>
#include <sluice/compat/forms/storing.hpp>
#include <sluice/memory.hpp>
#include <sluice/pipeline.hpp>
