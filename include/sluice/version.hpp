// The version of sluice. CMake reads it from here.
#pragma once

// NOLINTBEGIN(*-macro-to-enum): they are for #if
#define SLUICE_VERSION_MAJOR 0
#define SLUICE_VERSION_MINOR 1
#define SLUICE_VERSION_PATCH 0
// NOLINTEND(*-macro-to-enum)

/// As one number: 1.2.3 is 10203.
#define SLUICE_VERSION ((SLUICE_VERSION_MAJOR * 10000) + (SLUICE_VERSION_MINOR * 100) + SLUICE_VERSION_PATCH)
