# Doxygen reads the headers of tine::compat through this filter, which keeps their line numbers.

# Doxygen takes a base `Future<>` for the class template itself, unless it is named in full.
s/(public( virtual)?) ([A-Za-z]+)<>/\1 ::tine::compat::\3<Wildcard>/g
/^ *\/\//!s/ ([A-Za-z]+)<>::(.*\()/ \1<Wildcard>::\2/

# Doxygen matches a definition with its declaration only if both spell the result alike.
s/^Ref<CompletableFuture<V>> (CompletableFuture<V>::)/Ref<CompletableFuture> \1/

# The reference leaves out the namespace detail, so name the nearest base class that it shows.
s/public detail::shareable/public Object/
s/public detail::buffer_queue<T>/public BlockingQueue<T>/
s/public detail::adapted<V>/public RunnableFuture<V>/
s/private detail::core::compat_fork, //

# These classes are defined under detail/, so name the header that a user includes.
s%^class (TINE_API )?(ForkJoinTask|RunnableFuture)(<Wildcard>)? :%/** @headerfile "" <tine/compat/ForkJoinTask.hpp> */ &%
s|^class (TINE_API )?CompletableFuture(<Wildcard>)? :|/** @headerfile "" <tine/compat/CompletableFuture.hpp> */ &|

# As for the other headers: see FILTER_PATTERNS in the Doxyfile.
s,^( *///)   ,\1     ,
