/* What nvcc compiles, once with -DWIDE=0 and once with -DWIDE=1. */
#include "params.h"

#include "port.h"

#include "constants.h"
#include "layout.h"
