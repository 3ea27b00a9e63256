#pragma once

/// @file
/// The release that these headers belong to. The build reads its version from here.

/// The first number of tine's version: 1 in release 1.2.3.
#define TINE_VERSION_MAJOR 0

/// The second number of tine's version: 2 in release 1.2.3.
#define TINE_VERSION_MINOR 2

/// The third number of tine's version: 3 in release 1.2.3.
#define TINE_VERSION_PATCH 0

/// tine's version as one number, for `#if`: release 1.2.3 is 10203.
#define TINE_VERSION (TINE_VERSION_MAJOR * 10000 + TINE_VERSION_MINOR * 100 + TINE_VERSION_PATCH)
