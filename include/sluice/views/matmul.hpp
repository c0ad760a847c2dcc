// `views::matmul`, which comes with the rest of the product, so that it is always fused.
#include <sluice/matmul.hpp>
