package staintrace.agent.probe;

import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import staintrace.agent.Log;
import staintrace.agent.sample.Sampler;
import staintrace.agent.trace.Clock;
import staintrace.agent.trace.Destination;
import staintrace.agent.trace.Lane;
import staintrace.agent.trace.Stamp;
import staintrace.agent.trace.StampSet;
import staintrace.agent.watch.JobWatch;
import staintrace.agent.watch.Watch;

/**
 * Puts probes into the parts of a task as it opens, before any row flows. The engine calls those
 * parts flows. Woven code does nothing in a part with no probe.
 */
public final class Wiring {
  private static final String QUEUE_FLOW = "IntermediateQueueFlowLifeCycle";

  final Watch watch;

  private final Supplier<Sampler> samplers;
  private final Destination destination;
  private final StampSet stamps;
  private final Log log;

  /** Weak, so that a finished task can go. */
  private final Set<Slot> probedParts = Collections.newSetFromMap(new WeakHashMap<>());

  private final Set<String> complaints = ConcurrentHashMap.newKeySet();
  private volatile boolean hasSeenASource;

  public Wiring(
      Supplier<Sampler> samplers, Destination destination, StampSet stamps, Watch watch, Log log) {
    this.watch = watch;
    this.samplers = samplers;
    this.destination = destination;
    this.stamps = stamps;
    this.log = log;
  }

  public boolean hasSeenASource() {
    return hasSeenASource;
  }

  void jobEnters(long job, String state) {
    watch.enter(job, state);
    destination.flushSoon();
  }

  void attachToSource(Object sourceFlow) {
    hasSeenASource = true;
    JobWatch job = watch.jobOfThisThread();
    try {
      Object task = Reflection.read(sourceFlow, "runningTask");
      job = watch.job(TaskIds.jobOf(task));
      Lane lane = new Lane(job.id, TaskIds.of(task), Clock.setToWallClock());
      SourceProbe source = new SourceProbe(job, lane, samplers.get());
      Map<Object, Object> probes = new IdentityHashMap<>();
      probes.put(sourceFlow, source);
      probes.put(Reflection.read(sourceFlow, "collector"), source);
      probes.put(Reflection.read(sourceFlow, "collector", "flowControlGate"), source);
      Object queue = null;
      for (Object flow : (List<?>) Reflection.read(task, "allCycles")) {
        if (Reflection.isA("TransformFlowLifeCycle", flow)) {
          probes.put(flow, source);
        } else if (Reflection.isA(QUEUE_FLOW, flow)
            || Reflection.isA("ShuffleSinkFlowLifeCycle", flow)) {
          queue = queueOf(flow);
          probes.put(flow, new QueueProbe(source, queue));
        }
      }
      SourceFacts.tell(job, lane.sourceTask, sourceFlow, queue);
      attach(probes, job);
      job.addSource(lane.sourceTask, source::rowNumber, source::lookAgain);
    } catch (ReflectiveOperationException | RuntimeException unexpected) {
      giveUp(job, "a source task is not built as expected, and is not traced: " + unexpected);
    }
  }

  void attachToSink(Object sinkFlow) {
    JobWatch job = watch.jobOfThisThread();
    try {
      Object task = Reflection.read(sinkFlow, "runningTask");
      job = watch.job(TaskIds.jobOf(task));
      Object queue = queueOf(Reflection.read(task, "startFlowLifeCycle"));
      List<?> writerThreads = writerThreadsOf(Reflection.read(sinkFlow, "writer"), job);
      SinkProbe sink =
          new SinkProbe(job, TaskIds.of(task), queue, !writerThreads.isEmpty(), destination);
      Map<Object, Object> probes = new IdentityHashMap<>();
      probes.put(sinkFlow, sink);
      for (Object writerThread : writerThreads) {
        probes.put(writerThread, new TableWriterProbe(sink));
      }
      attach(probes, job);
      job.addSink(sink.task(), sink.counter());
    } catch (ReflectiveOperationException | RuntimeException unexpected) {
      giveUp(job, "a sink task is not built as expected, and is not traced: " + unexpected);
    }
  }

  /** Returns whether there was any probe to take out. */
  synchronized boolean detachAll() {
    boolean hadProbes = !probedParts.isEmpty();
    for (Slot part : probedParts) {
      part.staintraceSlot(null);
    }
    probedParts.clear();
    watch.jobs().forEach(JobWatch::stopCounting);
    // The sinks will not ask for this as they close, now that they have no probes.
    destination.flushSoon();
    return hadProbes;
  }

  /** The flows at the two ends of a queue have only this object in common. */
  private static Object queueOf(Object queueFlow) throws ReflectiveOperationException {
    boolean isShuffle = queueFlow.getClass().getSimpleName().startsWith("Shuffle");
    return isShuffle ? Shuffle.QUEUE : Reflection.read(queueFlow, "queue", "queue");
  }

  /** Empty for a sink that writes in its own task, and where the real writes cannot be followed. */
  private List<?> writerThreadsOf(Object writer, JobWatch job) {
    if (stamps.includes(Stamp.SINK_WRITE_START) && Reflection.isA("MultiTableSinkWriter", writer)) {
      try {
        List<?> threads = (List<?>) Reflection.read(writer, "runnable");
        if (areWoven(threads)) {
          return threads;
        }
        complain(
            job,
            "a sink's writing threads are of an unknown class, so its real writes are not stamped");
      } catch (ReflectiveOperationException | RuntimeException unexpected) {
        complain(
            job,
            "a sink is not built as expected, so its real writes are not stamped: " + unexpected);
      }
    }
    return Collections.emptyList();
  }

  /** All or none: with a part missing, its time would be blamed on a neighbour. */
  private synchronized void attach(Map<Object, Object> probeByPart, JobWatch job) {
    if (areWoven(probeByPart.keySet())) {
      probeByPart.forEach(
          (part, probe) -> {
            probedParts.add((Slot) part);
            ((Slot) part).staintraceSlot(probe);
          });
    } else {
      job.stopCounting();
    }
  }

  /** Where one is not, the weaver has already said why. */
  private static boolean areWoven(Collection<?> parts) {
    return parts.stream().allMatch(Slot.class::isInstance);
  }

  private void giveUp(JobWatch job, String message) {
    if (job != null) {
      job.stopCounting();
    }
    complain(job, message);
  }

  /** Every task of every job would have the same complaint, so the log gets it once. */
  private void complain(JobWatch job, String message) {
    if (job != null) {
      job.complain(message);
    }
    if (complaints.add(message)) {
      log.line(message);
    }
  }
}
