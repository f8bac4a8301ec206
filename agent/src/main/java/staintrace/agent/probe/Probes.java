package staintrace.agent.probe;

import java.util.concurrent.atomic.AtomicBoolean;
import staintrace.agent.Log;
import staintrace.agent.watch.JobWatch;

/** The woven code's way to this JVM's one {@link Wiring}, and where its faults end up. */
public final class Probes {
  private static final AtomicBoolean HAS_FAILED = new AtomicBoolean();
  private static volatile Wiring wiring;
  private static volatile Log log;

  private Probes() {}

  public static void install(Wiring newWiring, Log newLog) {
    log = newLog;
    wiring = newWiring;
  }

  public static boolean areInstalled() {
    return wiring != null;
  }

  public static void sourceOpened(Object sourceFlow) {
    wiring.attachToSource(sourceFlow);
  }

  public static void sinkOpened(Object sinkFlow) {
    wiring.attachToSink(sinkFlow);
  }

  public static void jobEnters(long job, Object state) {
    wiring.jobEnters(job, state.toString());
  }

  public static void stamp(long job, long checkpoint, int code) {
    JobWatch running = wiring.watch.running(job);
    if (running != null) {
      running.stamp(checkpoint, code);
    }
  }

  /** {@code slot} is the consumer's, and gets what this returns. */
  public static Object consumerPolls(Object consumer, Object slot) {
    KafkaLag lag = slot == null ? new KafkaLag(consumer) : (KafkaLag) slot;
    if (lag.isInUse()) {
      lag.notePoll();
    } else {
      JobWatch job = wiring.watch.jobOfThisThread();
      if (job != null) {
        lag.notePoll();
        job.addLag(lag);
      }
    }
    return lag;
  }

  /**
   * Takes whatever woven code throws. A fault that came back with every row would slow the job, so
   * the running tasks lose their probes. Later tasks get new ones.
   */
  public static void failed(Throwable bug) {
    try {
      boolean hadProbes = wiring.detachAll();
      if (!HAS_FAILED.getAndSet(true) || hadProbes) {
        log.line(
            "a fault in the agent ended the tracing of the running jobs, which go on unharmed: "
                + Log.withoutMessage(bug));
      }
    } catch (Throwable secondFault) {
      // Out of memory or stack, most likely. Above this frame is only the job, which must not see
      // it.
    }
  }
}
