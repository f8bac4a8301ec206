package staintrace.testing;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Takes the agent's probes out of the running job and puts them back, and times the stretches in
 * between. Two JVMs differ by more than the agent costs, so it has to be measured within one.
 *
 * <p>Stretches come in pairs, one traced and one not, in random order. The file gets a line for
 * each: 1 if it was traced, its nanoseconds, and the CPU nanoseconds of the agent's writing thread.
 */
final class AgentSwitch {
  private final Map<Object, Object> probeByPart = new IdentityHashMap<>();
  private final Method setSlot;
  private final long writerThread;
  private final Random random = new Random(1);
  private final List<String> lines = new ArrayList<>();

  private boolean isTraced;
  private long startNanoTime;
  private long writerNanosBefore;

  /** Once every task of the job has opened. */
  AgentSwitch() throws ReflectiveOperationException {
    Class<?> slot = agentClass("Slot");
    setSlot = slot.getMethod("staintraceSlot", Object.class);
    Object wiring = read(agentClass("Probes"), "wiring", null);
    for (Object part : (Set<?>) read(wiring.getClass(), "probedParts", wiring)) {
      probeByPart.put(part, slot.getMethod("staintraceSlot").invoke(part));
    }
    writerThread =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("staintrace-writer"))
            .findAny()
            .orElseThrow(() -> new IllegalStateException("the agent is not running"))
            .getId();
    writerNanosBefore = writerNanos();
    startStretch();
  }

  void nextStretch() throws ReflectiveOperationException {
    long nanos = System.nanoTime() - startNanoTime;
    long writerNanos = writerNanos();
    lines.add((isTraced ? 1 : 0) + " " + nanos + " " + (writerNanos - writerNanosBefore));
    writerNanosBefore = writerNanos;
    startStretch();
  }

  void writeTo(Path file) throws IOException {
    Files.write(file, lines);
  }

  private void startStretch() throws ReflectiveOperationException {
    boolean startsAPair = lines.size() % 2 == 0;
    isTraced = startsAPair ? random.nextBoolean() : !isTraced;
    for (Map.Entry<Object, Object> part : probeByPart.entrySet()) {
      setSlot.invoke(part.getKey(), isTraced ? part.getValue() : null);
    }
    startNanoTime = System.nanoTime();
  }

  private long writerNanos() {
    return ManagementFactory.getThreadMXBean().getThreadCpuTime(writerThread);
  }

  private static Class<?> agentClass(String name) throws ClassNotFoundException {
    return ClassLoader.getSystemClassLoader().loadClass("staintrace.agent.probe." + name);
  }

  private static Object read(Class<?> type, String name, Object owner)
      throws ReflectiveOperationException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }
}
