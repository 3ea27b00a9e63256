import static java.util.stream.Collectors.joining;

import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.invoke.MethodType;
import java.lang.reflect.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/**
 * Reads the scenarios' class files and names each public or protected member of this JDK's types
 * that tine has and none of them calls. An abstract method also counts as used when a scenario
 * implements it, since the JDK then makes the call. Outside the fork/join types, a call through an
 * interface or a base class counts for the overrides of its method.
 */
final class UnusedMembers {
  static final List<Class<?>> FORK_JOIN_TYPES = List.of(
      ForkJoinPool.class, ForkJoinPool.ManagedBlocker.class,
      ForkJoinPool.ForkJoinWorkerThreadFactory.class, ForkJoinTask.class, RecursiveTask.class,
      RecursiveAction.class, CountedCompleter.class, ForkJoinWorkerThread.class, Future.class,
      Future.State.class, Delayed.class, Comparable.class);

  static final List<Class<?>> OTHER_TYPES = List.of(
      Executor.class, ExecutorService.class, AbstractExecutorService.class,
      ScheduledExecutorService.class, CompletionService.class, ExecutorCompletionService.class,
      FutureTask.class, Executors.class, ThreadFactory.class, ThreadPoolExecutor.class,
      RejectedExecutionHandler.class, ThreadPoolExecutor.AbortPolicy.class,
      ThreadPoolExecutor.CallerRunsPolicy.class, ThreadPoolExecutor.DiscardPolicy.class,
      ThreadPoolExecutor.DiscardOldestPolicy.class, ScheduledThreadPoolExecutor.class,
      CompletionStage.class, CompletableFuture.class, BlockingQueue.class,
      LinkedBlockingQueue.class, ArrayBlockingQueue.class, SynchronousQueue.class,
      CountDownLatch.class, Semaphore.class, AtomicReference.class, Thread.class, TimeUnit.class);

  /** What tine does not have, as patterns for "Type.member(ParameterTypes)". */
  static final List<String> ABSENT = List.of(
      ".*[(,]ThreadGroup.*",
      "State.(values|valueOf).*",
      "(?!ForkJoinPool|ThreadPoolExecutor|TimeUnit).*toString.*",
      "AbstractExecutorService.newTaskFor.*",
      "Executors.(.*PerTask|unconfigurable|privileged|callable.Privileged).*",
      "ThreadPoolExecutor.finalize.*",
      "ScheduledThreadPoolExecutor.(decorateTask|get.*Policy|setContinueExisting).*",
      "CompletableFuture.(obtrude|newIncompleteFuture).*",
      ".*Queue.(iterator|spliterator|forEach|containsAll|removeAll|retainAll|toArray.Object).*",
      "Semaphore.getQueuedThreads.*",
      "TimeUnit.(values|timedWait|toChronoUnit|of).*",
      "Thread.join.long,int.");

  /** For these types, it is shorter to name the members that tine has. */
  static final Map<Class<?>, String> ONLY = Map.of(
      AtomicReference.class, "new|get|set|getAndSet|compareAndSet|getAndUpdate|updateAndGet",
      Thread.class,
      "new|currentThread|start|run|join|isAlive|sleep|yield|onSpinWait|interrupt|interrupted"
          + "|isInterrupted|threadId|getId|(is|set)Daemon"
          + "|[gs]et(Name|Priority|(Default)?UncaughtExceptionHandler)");

  /** The compiler copies a constant's value, so its use leaves no trace. */
  static boolean isConstant(Member member) {
    return member instanceof Field field && field.getType().isPrimitive();
  }

  static boolean isInTine(Member member) {
    String name = member instanceof Constructor ? "new" : member.getName();
    String parameters = member instanceof Executable executable
        ? Stream.of(executable.getParameterTypes()).map(Class::getSimpleName).collect(joining(","))
        : "";
    String text = member.getDeclaringClass().getSimpleName() + "." + name + "(" + parameters + ")";
    return name.matches(ONLY.getOrDefault(member.getDeclaringClass(), ".*"))
        && ABSENT.stream().noneMatch(text::matches);
  }

  /** Whether one of {@code used} is a method of a supertype that {@code member} overrides. */
  static boolean overridesAny(Member member, Set<Member> used) {
    return member instanceof Method method && used.stream().anyMatch(
        other -> other instanceof Method base && base.getName().equals(method.getName())
            && base.getDeclaringClass().isAssignableFrom(method.getDeclaringClass())
            && Arrays.equals(base.getParameterTypes(), method.getParameterTypes()));
  }

  static List<Member> declared(Class<?> type) {
    return Stream.<Member[]>of(
            type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods())
        .flatMap(Stream::of)
        .filter(member -> !member.isSynthetic())
        .toList();
  }

  /** The name and descriptor by which a class file refers to a member. */
  static String signature(Member member) {
    return switch (member) {
      case Method method -> method.getName() + descriptor(method.getReturnType(), method);
      case Constructor<?> constructor -> "<init>" + descriptor(void.class, constructor);
      default -> member.getName() + ((Field) member).getType().descriptorString();
    };
  }

  static String descriptor(Class<?> result, Executable executable) {
    return MethodType.methodType(result, executable.getParameterTypes()).descriptorString();
  }

  /** The members with this signature in a type and its supertypes, nearest first. */
  static Stream<Member> lookUp(Class<?> type, String signature) {
    Stream<Class<?>> supertypes =
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()));
    return Stream.concat(
        declared(type).stream().filter(member -> signature(member).equals(signature)),
        supertypes.flatMap(supertype -> lookUp(supertype, signature)));
  }

  static Set<Member> usedBy(Path classFile) throws Exception {
    var used = new HashSet<Member>();
    var model = ClassFile.of().parse(classFile);
    for (PoolEntry entry : model.constantPool()) {
      if (entry instanceof MemberRefEntry reference) {
        Class<?> owner = Class.forName(reference.owner().asInternalName().replace('/', '.'));
        String signature = reference.name().stringValue() + reference.type().stringValue();
        lookUp(owner, signature).findFirst().ifPresent(used::add);
      }
    }
    Class<?> type = Class.forName(model.thisClass().asInternalName());
    for (Method method : type.getDeclaredMethods()) {
      lookUp(type, signature(method))
          .skip(method.isSynthetic() ? 0 : 1)
          .findFirst()
          .filter(overridden -> Modifier.isAbstract(overridden.getModifiers()))
          .ifPresent(used::add);
    }
    return used;
  }

  public static void main(String[] args) throws Exception {
    var used = new HashSet<Member>();
    try (var classFiles = Files.newDirectoryStream(Path.of(args[0]), "*.class")) {
      for (Path classFile : classFiles) {
        if (!classFile.getFileName().toString().startsWith("UnusedMembers")) {
          used.addAll(usedBy(classFile));
        }
      }
    }
    var unused = new ArrayList<Member>();
    FORK_JOIN_TYPES.forEach(type -> unused.addAll(declared(type)));
    OTHER_TYPES.forEach(type -> unused.addAll(declared(type)));
    int visible = Modifier.PUBLIC | Modifier.PROTECTED;
    unused.removeIf(member -> (member.getModifiers() & visible) == 0);
    unused.removeIf(member -> isConstant(member) || !isInTine(member));
    int total = unused.size();
    unused.removeAll(used);
    unused.removeIf(
        member -> OTHER_TYPES.contains(member.getDeclaringClass()) && overridesAny(member, used));
    unused.forEach(member -> System.out.println("no scenario uses " + member));
    System.out.printf("the scenarios use %d of %d members%n", total - unused.size(), total);
    System.exit(unused.isEmpty() ? 0 : 1);
  }
}
