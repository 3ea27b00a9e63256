#pragma once

// The release that these headers belong to. The build reads its version from here.
#define TINE_VERSION_MAJOR 0
#define TINE_VERSION_MINOR 2
#define TINE_VERSION_PATCH 0

/// One number for `#if`: release 1.2.3 is 10203.
#define TINE_VERSION (TINE_VERSION_MAJOR * 10000 + TINE_VERSION_MINOR * 100 + TINE_VERSION_PATCH)
