// Includes all of tine::compat. Each class also has a header of its own name.

#pragma once

/// @file
/// Includes every header of tine::compat.

#include <tine/compat/ArrayBlockingQueue.hpp>
#include <tine/compat/AtomicReference.hpp>
#include <tine/compat/BlockingQueue.hpp>
#include <tine/compat/CompletableFuture.hpp>
#include <tine/compat/CountDownLatch.hpp>
#include <tine/compat/CountedCompleter.hpp>
#include <tine/compat/Executor.hpp>
#include <tine/compat/ExecutorCompletionService.hpp>
#include <tine/compat/ExecutorService.hpp>
#include <tine/compat/Executors.hpp>
#include <tine/compat/ForkJoinPool.hpp>
#include <tine/compat/ForkJoinTask.hpp>
#include <tine/compat/ForkJoinWorkerThread.hpp>
#include <tine/compat/Future.hpp>
#include <tine/compat/FutureTask.hpp>
#include <tine/compat/LinkedBlockingQueue.hpp>
#include <tine/compat/RecursiveAction.hpp>
#include <tine/compat/RecursiveTask.hpp>
#include <tine/compat/Ref.hpp>
#include <tine/compat/RejectedExecutionHandler.hpp>
#include <tine/compat/ScheduledExecutorService.hpp>
#include <tine/compat/ScheduledFuture.hpp>
#include <tine/compat/ScheduledThreadPoolExecutor.hpp>
#include <tine/compat/Semaphore.hpp>
#include <tine/compat/SynchronousQueue.hpp>
#include <tine/compat/Thread.hpp>
#include <tine/compat/ThreadFactory.hpp>
#include <tine/compat/ThreadPoolExecutor.hpp>
#include <tine/compat/TimeUnit.hpp>
#include <tine/compat/WeakReference.hpp>
#include <tine/compat/exceptions.hpp>
