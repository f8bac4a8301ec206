package staintrace.agent.watch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The JVM's threads that work for jobs. Listing them stops none. */
final class JobThreads {
  private static final Pattern JOB_IN_NAME =
      Pattern.compile("TaskGroupLocation\\{jobId=(\\d{1,19})");

  private static final List<String> HELPERS =
      Arrays.asList(
          "st-multi-table-sink-writer", "debezium-snapshot", "Kafka Source Data Consumer");

  /** Of tasks and their fetchers. */
  final Map<Long, List<Thread>> named = new HashMap<>();

  /** Those that a probe has seen at work for a job. */
  private final Map<Long, List<Thread>> claimed = new HashMap<>();

  /** Helpers that could be any job's. */
  final List<Thread> unclaimed = new ArrayList<>();

  JobThreads(Watch watch) {
    for (Thread thread : all()) {
      String name = thread.getName();
      Long job = jobInName(name);
      Long owner = job == null ? watch.ownerOf(thread) : job;
      if (owner != null) {
        (job == null ? claimed : named)
            .computeIfAbsent(owner, key -> new ArrayList<>())
            .add(thread);
      } else if (HELPERS.stream().anyMatch(name::startsWith)) {
        unclaimed.add(thread);
      }
    }
  }

  /** Empty once its tasks have ended. */
  List<Thread> of(long job) {
    List<Thread> own = new ArrayList<>(named.getOrDefault(job, Collections.emptyList()));
    if (!own.isEmpty()) {
      own.addAll(claimed.getOrDefault(job, Collections.emptyList()));
    }
    return own;
  }

  static Long jobInName(String name) {
    Matcher job = name.contains("jobId=") ? JOB_IN_NAME.matcher(name) : null;
    return job != null && job.find() ? Long.valueOf(Long.parseUnsignedLong(job.group(1))) : null;
  }

  private static List<Thread> all() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    // There is room for threads that start meanwhile.
    Thread[] threads = new Thread[2 * root.activeCount() + 16];
    return Arrays.asList(threads).subList(0, root.enumerate(threads));
  }
}
