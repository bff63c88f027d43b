/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* For the core's headers, in files that also see the kernel's: the compiler's own would clash. */
#include <linux/types.h>
