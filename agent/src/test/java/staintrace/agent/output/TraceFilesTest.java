package staintrace.agent.output;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import staintrace.agent.Options;
import staintrace.agent.RecordedLog;

class TraceFilesTest {
  @TempDir Path folder;
  private final RecordedLog log = new RecordedLog();

  /** While it is full, it takes half of what it is given and then fails, as a real one can. */
  private static final class FillingDisk implements TraceFile.Disk {
    boolean isFull;

    @Override
    public RandomAccessFile open(File file) throws IOException {
      return new RandomAccessFile(file, "rw") {
        @Override
        public void write(byte[] bytes) throws IOException {
          super.write(bytes, 0, isFull ? bytes.length / 2 : bytes.length);
          if (isFull) {
            throw new IOException("No space left on device");
          }
        }
      };
    }
  }

  private TraceFiles files(String options) throws Exception {
    return new TraceFiles(Options.parse("dir=" + folder + "," + options), log);
  }

  private static void write(TraceFiles files, int traces) {
    for (int count = 0; count < traces; count++) {
      files.add(Examples.trace());
    }
    files.flush();
  }

  @Test
  void jobsThatRunTogetherKeepOneFileEachInTheEnginesLayout() throws Exception {
    TraceFiles files = files("");
    for (int count = 0; count < 10; count++) {
      files.add(Examples.trace(7 + count % 2, "orders"));
      files.flush();
    }
    List<Path> written = Examples.filesUnder(folder);
    assertEquals(2, written.size());
    for (Path file : written) {
      String name = folder.relativize(file).toString().replace(File.separatorChar, '/');
      assertTrue(
          name.matches("traces/[78]/[0-9-]{10}/traces-[0-9-]{8}-[0-9a-f]{8}-ring[.]jsonl"), name);
      assertEquals(5, Files.readAllLines(file).size());
    }
  }

  @Test
  void filesRotateByLines() throws Exception {
    write(files("stain-trace-file-max-events-per-file=4"), 9);
    assertEquals(3, Examples.filesUnder(folder).size());
    assertEquals(9, Examples.linesUnder(folder).size());
  }

  @Test
  void filesRotateBySize() throws Exception {
    write(files("stain-trace-file-max-size-mb=1,stain-trace-file-max-total-size-mb=0"), 1_000);
    for (Path file : Examples.filesUnder(folder)) {
      assertTrue(Files.size(file) <= 1 << 20);
      assertTrue(file.toString().matches(".*-[0-9a-f]{8}[.]jsonl"));
    }
    assertEquals(1_000, Examples.linesUnder(folder).size());
  }

  private Path oldFile(String name, int bytes) throws IOException {
    Path file = folder.resolve("traces/" + name);
    Files.createDirectories(file.getParent());
    return Files.setLastModifiedTime(Files.write(file, new byte[bytes]), FileTime.fromMillis(0));
  }

  private long plainFiles() throws IOException {
    return Examples.filesUnder(folder).stream()
        .filter(file -> file.toString().endsWith("-ring.jsonl"))
        .count();
  }

  @Test
  void underTheBoundFullFilesAreCompressedAndOnlyItsOwnOldestAreDeleted() throws Exception {
    Path fromBefore = oldFile("1/2020-01-01/traces-08-00-00-0a1b2c3d.jsonl", 2 << 20);
    Path ofAnotherJob = oldFile("2/2020-01-01/traces-08-00-00-0a1b2c3d-ring.jsonl", 600 << 10);
    write(
        files("stain-trace-file-max-total-size-mb=1,stain-trace-file-max-events-per-file=5"),
        2_000);

    assertTrue(Files.exists(fromBefore) && !Files.exists(ofAnotherJob.getParent()));
    long bytes = 0;
    for (Path file : Examples.filesUnder(folder.resolve("traces/7"))) {
      bytes += Math.max(Files.size(file), 4 << 10);
    }
    assertTrue(512 << 10 < bytes && bytes <= 1 << 20, bytes + " bytes");
    assertEquals(1, plainFiles());
    assertTrue(log.lines.isEmpty());
  }

  @Test
  void theFileOfAJobThatHasEndedIsCompressed() throws Exception {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.parse("2026-03-02T08:00:00Z"));
    TraceFiles files =
        new TraceFiles(
            Options.parse("dir=" + folder), new FillingDisk(), root -> 1L << 40, clockAt(now), log);
    write(files, 3);
    assertEquals(1, plainFiles());
    now.set(now.get().plusSeconds(601));
    files.flush();
    assertEquals(0, plainFiles());
    assertEquals(3, Examples.linesUnder(folder).size());
  }

  private static Clock clockAt(AtomicReference<Instant> now) {
    return new Clock() {
      @Override
      public ZoneId getZone() {
        return ZoneOffset.UTC;
      }

      @Override
      public Clock withZone(ZoneId zone) {
        return this;
      }

      @Override
      public Instant instant() {
        return now.get();
      }
    };
  }

  @Test
  void aDiskThatIsDownToItsReserveGetsNoMore() throws Exception {
    TraceFiles files =
        new TraceFiles(
            Options.parse("dir=" + folder), new FillingDisk(), root -> 0, Clock.systemUTC(), log);
    write(files, 3);
    log.assertOneLineWith("down to its reserve");
    assertTrue(Examples.filesUnder(folder).isEmpty());
  }

  @Test
  void anUnwritableFolderCostsOneLine() throws Exception {
    // Permissions would not stop root, but a file in the folder's place does.
    Files.createFile(folder.resolve("traces"));
    TraceFiles files = files("");
    write(files, 3);
    write(files, 3);
    log.assertOneLineWith("cannot write under " + folder);
  }

  @Test
  void anotherJobsWritesDoNotMendAnUnwritableFolder() throws Exception {
    Files.createFile(Files.createDirectory(folder.resolve("traces")).resolve("7"));
    TraceFiles files = files("");
    for (int count = 0; count < 6; count++) {
      files.add(Examples.trace(7 + count % 2, "orders"));
      files.flush();
    }
    log.assertOneLineWith("cannot write under " + folder);
  }

  @Test
  void aFullDiskCostsOneLineAndLeavesNoHalfTrace() throws Exception {
    FillingDisk disk = new FillingDisk();
    TraceFiles files =
        new TraceFiles(
            Options.parse("dir=" + folder), disk, root -> 1L << 40, Clock.systemUTC(), log);
    write(files, 1);

    disk.isFull = true;
    write(files, 3);
    write(files, 5);
    log.assertOneLineWith("No space left on device");

    log.lines.clear();
    disk.isFull = false;
    write(files, 1);
    log.assertOneLineWith("writing works again, after 8 lost traces");
    List<String> lines = Examples.linesUnder(folder);
    assertEquals(2, lines.size());
    assertEquals(lines.get(0), lines.get(1));
  }
}
