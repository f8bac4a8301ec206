package staintrace.agent.watch;

import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import staintrace.agent.Log;

/** The jobs that run in this JVM. The probes tell it what a thread's stack cannot show. */
public final class Watch {
  private final Map<Long, JobWatch> jobs = new ConcurrentHashMap<>();

  /** Of threads whose names have no job. */
  private final Map<Thread, Long> owners = Collections.synchronizedMap(new WeakHashMap<>());

  private final Set<String> lastingProblems = ConcurrentHashMap.newKeySet();

  public JobWatch job(long id) {
    return jobs.computeIfAbsent(id, key -> new JobWatch(id, this));
  }

  /** Null where neither its name nor a probe has told. */
  public JobWatch jobOfThisThread() {
    Long id = JobThreads.jobInName(Thread.currentThread().getName());
    Long owner = id == null ? ownerOf(Thread.currentThread()) : id;
    return owner == null ? null : running(owner);
  }

  /** Null once the job has ended, so that a late call does not bring it back. */
  public JobWatch running(long id) {
    return jobs.get(id);
  }

  public void enter(long id, String state) {
    JobWatch job = JobWatch.isLast(state) ? running(id) : job(id);
    if (job != null) {
      job.enter(state);
    }
  }

  /** A log whose lines also go into the files of every job from then on. */
  public Log forAllJobs(Log log) {
    return message -> {
      lastingProblems.add(message);
      log.line(message);
    };
  }

  /** As {@link #forAllJobs}, for the jobs that run at the time. */
  public Log forRunningJobs(Log log) {
    return message -> {
      jobs.values().forEach(job -> job.complain(message));
      log.line(message);
    };
  }

  public Collection<JobWatch> jobs() {
    return jobs.values();
  }

  boolean has(long job) {
    return jobs.containsKey(job);
  }

  void claimThisThread(long job) {
    owners.put(Thread.currentThread(), job);
  }

  Long ownerOf(Thread thread) {
    return owners.get(thread);
  }

  Set<String> lastingProblems() {
    return lastingProblems;
  }
}
