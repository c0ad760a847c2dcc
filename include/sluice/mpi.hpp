// Algorithms on a sequence whose shards lie on the ranks of an MPI communicator. Link sluice::mpi too.
#pragma once

#include <sluice/mpi/across.hpp>
#include <sluice/mpi/ranks.hpp>
