sluice_add_program(benchmarks cuda harness.cpp limit.cu streaming.cu)
