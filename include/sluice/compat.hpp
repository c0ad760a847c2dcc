// All of sluice, and the Thrust names that have only an iterator form. docs/from-thrust.md lists every difference.
#pragma once

#include <sluice/compat/conditional.hpp>
#include <sluice/compat/copying.hpp>
#include <sluice/compat/ordering.hpp>
#include <sluice/compat/scans.hpp>
#include <sluice/compat/selecting.hpp>
#include <sluice/sluice.hpp>
