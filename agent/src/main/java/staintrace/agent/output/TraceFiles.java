package staintrace.agent.output;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.ToLongFunction;
import staintrace.agent.Log;
import staintrace.agent.Options;
import staintrace.agent.trace.Trace;

/** The present file of each job: when it is flushed, when it rotates, and what a failure costs. */
public final class TraceFiles {
  private static final int MOST_WAITING_BYTES = 256 * 1024;

  /** A server runs jobs without end. One that is forgotten too early only starts a new file. */
  private static final int MOST_JOBS = 128;

  /** After this long with no trace, a job has most likely ended. */
  private static final Duration LONGEST_IDLE = Duration.ofMinutes(10);

  private final FileKind kind;
  private final Options options;
  private final Path root;
  private final Ring ring;
  private final Clock clock;
  private final TraceFile.Disk disk;
  private final Log log;
  private final LineFormat format;
  private final Map<Long, TraceFile> byJob = new HashMap<>();

  /** Of each job, since its last flush that worked. */
  private final Map<Long, Long> lostTraces = new HashMap<>();

  public TraceFiles(Options options, Log log) {
    this(
        options,
        file -> new RandomAccessFile(file, "rw"),
        Ring::roomAboveReserve,
        Clock.systemDefaultZone(),
        log);
  }

  TraceFiles(
      Options options, TraceFile.Disk disk, ToLongFunction<File> roomOnDisk, Clock clock, Log log) {
    this.kind = FileKind.TRACES;
    this.options = options;
    this.root = options.basePath().resolve("traces");
    this.ring = options.isBounded() ? new Ring(root, options.bytesInAll(), roomOnDisk) : null;
    this.clock = clock;
    this.disk = disk;
    this.log = log;
    this.format = new LineFormat(options.stamps());
  }

  private TraceFiles(FileKind kind, TraceFiles other) {
    this.kind = kind;
    options = other.options;
    root = other.root;
    ring = other.ring;
    clock = other.clock;
    disk = other.disk;
    log = other.log;
    format = other.format;
  }

  /** The files of samples beside these, under the same bound. One thread has to write both. */
  public TraceFiles forSamples() {
    return new TraceFiles(FileKind.SAMPLES, this);
  }

  void add(Trace trace) {
    add(trace.lane.jobId, format.line(trace));
  }

  public void add(long jobId, byte[] line) {
    LocalDateTime now = LocalDateTime.now(clock);
    TraceFile file = fileWithRoom(jobId, line.length, now);
    file.add(line, now);
    if (file.waitingBytes() >= MOST_WAITING_BYTES) {
      flush(jobId, file);
    }
  }

  public void flush() {
    byJob.forEach(this::flush);
    LocalDateTime idleSince = LocalDateTime.now(clock).minus(LONGEST_IDLE);
    for (Iterator<TraceFile> files = byJob.values().iterator(); files.hasNext(); ) {
      TraceFile file = files.next();
      if (file.lastUse().isBefore(idleSince)) {
        file.close();
        files.remove();
      }
    }
    lostTraces.keySet().retainAll(byJob.keySet());
  }

  private TraceFile fileWithRoom(long jobId, int bytes, LocalDateTime now) {
    TraceFile present = byJob.get(jobId);
    if (present != null) {
      boolean hasRoom =
          present.lines() < options.linesPerFile()
              && present.bytes() + bytes <= options.bytesPerFile();
      if (hasRoom && present.date().equals(now.toLocalDate())) {
        return present;
      }
      flush(jobId, present);
      present.close();
    } else if (byJob.size() == MOST_JOBS) {
      flush();
      byJob.values().forEach(TraceFile::close);
      byJob.clear();
      lostTraces.clear();
    }
    TraceFile next = new TraceFile(kind, root, ring, jobId, now);
    byJob.put(jobId, next);
    return next;
  }

  private void flush(long jobId, TraceFile file) {
    int lines = file.waitingLines();
    if (lines == 0) {
      return;
    }
    try {
      file.flush(disk);
      Long lost = lostTraces.remove(jobId);
      if (lost != null) {
        log.line("writing works again, after " + lost + " lost " + kind.noun);
      }
    } catch (IOException failure) {
      if (!lostTraces.containsKey(jobId)) {
        log.line(
            "cannot write under "
                + options.basePath()
                + ", so "
                + kind.noun
                + " are lost until that is mended: "
                + failure);
      }
      lostTraces.merge(jobId, (long) lines, Long::sum);
    }
  }
}
