#include "base/home.h"

const struct home_transit *home_transit;
