package staintrace.agent.probe;

import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import staintrace.agent.watch.JobWatch;

/** What a source's task shows of its job. The tracing needs none of it, so each may be missing. */
final class SourceFacts {
  private SourceFacts() {}

  /** {@code queue} is one of those after it, or null. */
  static void tell(JobWatch job, long task, Object sourceFlow, Object queue) {
    job.describe(
        orNull(() -> worker(sourceFlow)),
        orNull(() -> isStreaming(sourceFlow)),
        orNull(() -> capacity(queue)));
    Map<?, ?> metrics =
        orNull(() -> (Map<?, ?>) Reflection.read(sourceFlow, "metricsContext", "metrics"));
    Object delayMs = metrics == null ? null : metrics.get("CDCRecordEmitDelay");
    if (delayMs != null) {
      job.addDelay(task, () -> orNull(() -> (Long) Reflection.call(delayMs, "getCount")));
    }
  }

  private static String worker(Object flow) throws ReflectiveOperationException {
    Object address =
        Reflection.call(
            Reflection.read(flow, "runningTask", "executionContext", "nodeEngine"),
            "getThisAddress");
    return Reflection.call(address, "getHost") + ":" + Reflection.call(address, "getPort");
  }

  private static boolean isStreaming(Object flow) throws ReflectiveOperationException {
    return Reflection.call(Reflection.read(flow, "sourceAction", "source"), "getBoundedness")
        .toString()
        .equals("UNBOUNDED");
  }

  /** No row flows yet, so it is empty. */
  private static long capacity(Object queue) throws ReflectiveOperationException {
    return queue instanceof BlockingQueue
        ? ((BlockingQueue<?>) queue).remainingCapacity()
        : (Long) Reflection.call(queue, "getBufferSize");
  }

  private static <T> T orNull(Callable<T> fact) {
    try {
      return fact.call();
    } catch (Exception notInThisRelease) {
      return null;
    }
  }
}
