#pragma once

/// @file
/// Every header that connects tine to Boost.Asio, from Boost 1.74 on.
///
/// All of this code is inline, so it uses the same Asio as the program does. docs/services.md is
/// the guide.

#include <tine/asio/as_future.hpp>
#include <tine/asio/async_get.hpp>
#include <tine/asio/async_submit.hpp>
#include <tine/asio/context.hpp>
#include <tine/asio/executor.hpp>
#include <tine/asio/poller.hpp>
