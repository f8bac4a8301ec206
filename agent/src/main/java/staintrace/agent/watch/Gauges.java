package staintrace.agent.watch;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.OperatingSystemMXBean;
import staintrace.agent.output.Json;

/** The figures of the JVM as a whole, at one moment. */
final class Gauges {
  private final long timeMs = System.currentTimeMillis();
  private final long heapBytes = heapBytes();
  private final Long cpuNs = processCpuNs();
  private final long pausedMs = pausedMs();

  Json newSample() {
    return new Json()
        .add("time_ms", timeMs)
        .add("cpu_ns", cpuNs)
        .add("gc_ms", pausedMs)
        .add("heap_bytes", heapBytes);
  }

  /** A collection between two readings may resize the heap, and they then do not fit together. */
  private static long heapBytes() {
    Runtime jvm = Runtime.getRuntime();
    long total;
    long free;
    do {
      total = jvm.totalMemory();
      free = jvm.freeMemory();
    } while (total != jvm.totalMemory());
    return total - free;
  }

  private static Long processCpuNs() {
    OperatingSystemMXBean system = ManagementFactory.getOperatingSystemMXBean();
    boolean hasTime = system instanceof com.sun.management.OperatingSystemMXBean;
    long ns =
        hasTime ? ((com.sun.management.OperatingSystemMXBean) system).getProcessCpuTime() : -1;
    return ns < 0 ? null : ns;
  }

  /** ZGC and Shenandoah count their concurrent cycles apart from their pauses. */
  private static long pausedMs() {
    long ms = 0;
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      ms += collector.getName().contains("Cycles") ? 0 : Math.max(collector.getCollectionTime(), 0);
    }
    return ms;
  }
}
