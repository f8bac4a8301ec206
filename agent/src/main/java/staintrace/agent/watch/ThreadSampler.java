package staintrace.agent.watch;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import staintrace.agent.output.Json;
import staintrace.agent.trace.Clock;

/** Samples the jobs' threads about twice a second. It runs in the writer's thread alone. */
public final class ThreadSampler {
  /** The writer's naps add to it. */
  private static final long USUAL_PAUSE_NS = 400 * Clock.MILLISECOND_NS;

  /**
   * Taking stacks stops all threads, so the pauses are on average this many times as long as that.
   */
  private static final long PAUSE_TO_COST = 300;

  /**
   * A sample also waits for a collection, which is not its cost. So that is the least of so many.
   */
  private static final int SAMPLES_FOR_COST = 4;

  /** A worker is not told whether a job whose threads are gone will be restored. */
  private static final long LONGEST_ABSENCE_NS = 600 * Clock.SECOND_NS;

  private static final int MOST_FRAMES = 512;
  private static final int MOST_SAMPLES_IN_A_LINE = 40;

  private final Watch watch;
  private final BiConsumer<Long, byte[]> lines;
  private final Map<JobWatch, SampleLine> waiting = new HashMap<>();
  private final Map<JobWatch, Long> absentSince = new HashMap<>();

  /** Jobs that have ended, and left a thread behind. */
  private final Set<Long> leftovers = new HashSet<>();

  private final long[] costsNs = new long[SAMPLES_FOR_COST];
  private long rounds;
  private long due = System.nanoTime();

  /** {@code lines} gets each with its job. With null, no stack is taken. */
  public ThreadSampler(Watch watch, BiConsumer<Long, byte[]> lines) {
    this.watch = watch;
    this.lines = lines;
  }

  /** Samples if that is due. Before a flush, it hands over all that it has. */
  public void run(boolean isBeforeFlush) {
    if (System.nanoTime() - due >= 0 || watch.jobs().stream().anyMatch(JobWatch::hasEnded)) {
      sampleAll();
      long pauseNs =
          Math.max(USUAL_PAUSE_NS, PAUSE_TO_COST * Arrays.stream(costsNs).min().orElse(0));
      // Even pauses could fall in step with checkpoints or batches.
      due = System.nanoTime() + (long) (pauseNs * ThreadLocalRandom.current().nextDouble(0.5, 1.5));
    }
    for (JobWatch job : watch.jobs()) {
      if (isBeforeFlush || lineOf(job).size() >= MOST_SAMPLES_IN_A_LINE) {
        handOver(job);
      }
    }
  }

  private void sampleAll() {
    JobThreads threads = new JobThreads(watch);
    leftovers.retainAll(threads.named.keySet());
    leftovers.removeIf(watch::has);
    threads.named.keySet().removeAll(leftovers);
    threads.named.keySet().forEach(watch::job);
    if (watch.jobs().isEmpty()) {
      return;
    }
    Map<Long, ThreadInfo> stacks = stacksOf(threads);
    Gauges gauges = new Gauges();
    for (JobWatch job : watch.jobs()) {
      job.nudgeSources();
      // Read first, so that the last sample has the final counts.
      boolean isOver = job.hasEnded();
      List<Thread> own = job.hasClosedOnAWorker() ? new ArrayList<>() : threads.of(job.id);
      boolean wasAbsent = absentSince.containsKey(job);
      if (!own.isEmpty() || job.hasTasks() && (job.isMasteredHere() || !wasAbsent)) {
        addSample(job, own, threads, stacks, gauges.newSample());
      }
      if (own.isEmpty() && !job.isMasteredHere()) {
        if (!wasAbsent) {
          job.noteThreadsGone();
        }
        isOver =
            System.nanoTime() - absentSince.computeIfAbsent(job, key -> System.nanoTime())
                > LONGEST_ABSENCE_NS;
      } else {
        absentSince.remove(job);
      }
      if (isOver) {
        forget(job);
      }
    }
  }

  private Map<Long, ThreadInfo> stacksOf(JobThreads threads) {
    List<Thread> all = new ArrayList<>(threads.unclaimed);
    threads.named.keySet().forEach(job -> all.addAll(threads.of(job)));
    Map<Long, ThreadInfo> stacks = new HashMap<>();
    if (lines != null && !threads.named.isEmpty()) {
      ThreadMXBean jvm = ManagementFactory.getThreadMXBean();
      long[] ids = all.stream().mapToLong(Thread::getId).toArray();
      long start = System.nanoTime();
      ThreadInfo[] taken = jvm.getThreadInfo(ids, MOST_FRAMES);
      costsNs[(int) (rounds++ % SAMPLES_FOR_COST)] = System.nanoTime() - start;
      for (int index = 0; index < ids.length; index++) {
        stacks.put(ids[index], taken[index]);
      }
    }
    return stacks;
  }

  private void addSample(
      JobWatch job,
      List<Thread> own,
      JobThreads threads,
      Map<Long, ThreadInfo> stacks,
      Json sample) {
    ThreadMXBean jvm = ManagementFactory.getThreadMXBean();
    int otherJobs = threads.named.size() - (own.isEmpty() ? 0 : 1);
    List<Thread> all = new ArrayList<>(own);
    if (!own.isEmpty()) {
      all.addAll(threads.unclaimed);
    }
    List<String> sampled = new ArrayList<>();
    for (int index = 0; index < all.size(); index++) {
      ThreadInfo stack = stacks.get(all.get(index).getId());
      // It is null for a thread that has ended since it was listed.
      if (stack != null) {
        long cpuNs =
            jvm.isThreadCpuTimeSupported() ? jvm.getThreadCpuTime(stack.getThreadId()) : -1;
        sampled.add(lineOf(job).thread(stack, cpuNs, index >= own.size() && otherJobs > 0));
      }
    }
    job.addCounters(sample);
    lineOf(job)
        .add(sample.add("other_jobs", otherJobs).add("threads", Json.list(sampled.toArray())));
  }

  private SampleLine lineOf(JobWatch job) {
    return waiting.computeIfAbsent(job, key -> new SampleLine());
  }

  private void handOver(JobWatch job) {
    SampleLine line = lineOf(job);
    waiting.remove(job);
    if (lines != null && (line.size() > 0 || job.hasNews())) {
      lines.accept(job.id, line.bytes(job));
    }
  }

  private void forget(JobWatch job) {
    watch.jobs().remove(job);
    absentSince.remove(job);
    leftovers.add(job.id);
    handOver(job);
  }
}
