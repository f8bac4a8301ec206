package staintrace.agent.output;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;

/**
 * The bound on the size of all jobs' files. As in a flight recorder, the oldest make way. The Rust
 * writer keeps to the same rules, so the two can share a directory.
 */
final class Ring {
  /** Only a file with this in its name was written under a bound, and no other is ever deleted. */
  static final String MARK = "-ring";

  /** What a file takes at the least. */
  static final int BLOCK_BYTES = 4 << 10;

  /** The analyzer does not open such a file. */
  private static final String UNFINISHED = ".staintrace-";

  private static final Pattern OWN_NAME =
      Pattern.compile(
          "(\\Q" + UNFINISHED + "\\E)?(traces|threads)-.*" + MARK + "[.](jsonl|samples)([.]gz)?");
  private static final long LARGEST_RESERVE_BYTES = 1L << 30;
  private static final long LARGEST_GRANT_BYTES = 8 << 20;

  /** {@code JOB/DATE/FILE} */
  private static final int DEPTH = 3;

  private final File root;
  private final long mostBytes;
  private final ToLongFunction<File> roomOnDisk;

  /** What may be written before the files have to be counted again, which takes a walk. */
  private long allowedBytes;

  /**
   * The most that the files took since the disk came down to its reserve. They keep that room,
   * which compression would otherwise give up bit by bit.
   */
  private long heldBytes;

  Ring(Path root, long mostBytes, ToLongFunction<File> roomOnDisk) {
    this.root = root.toFile();
    this.mostBytes = mostBytes;
    this.roomOnDisk = roomOnDisk;
  }

  /** The free bytes beyond the reserve, which is a twentieth of the disk, and at most 1 GiB. */
  static long roomAboveReserve(File place) {
    if (!place.exists() && place.getParentFile() != null) {
      return roomAboveReserve(place.getParentFile());
    }
    long reserve = Math.min(place.getTotalSpace() / 20, LARGEST_RESERVE_BYTES);
    // Some network file systems give no size.
    return reserve == 0 ? Long.MAX_VALUE / 2 : Math.max(place.getUsableSpace() - reserve, 0);
  }

  /** On a disk that is down to its reserve, the files stop growing before they reach the bound. */
  void makeRoom(long bytes) throws IOException {
    if (allowedBytes < bytes) {
      long grant = Math.max(bytes, Math.min(mostBytes / 8, LARGEST_GRANT_BYTES));
      if (!deleteOldestFor(grant)) {
        throw new IOException("the disk is down to its reserve, or old traces cannot be deleted");
      }
      allowedBytes = grant;
    }
    allowedBytes -= bytes;
  }

  private boolean deleteOldestFor(long grant) {
    List<Kept> files = new ArrayList<>();
    gather(root, DEPTH, files);
    files.sort(Comparator.comparingLong(kept -> kept.modified));
    long bytes = files.stream().mapToLong(kept -> kept.bytes).sum();
    long free = roomOnDisk.applyAsLong(root);
    heldBytes = free == 0 ? Math.max(heldBytes, bytes) : 0;
    long target = Math.min(mostBytes, Math.max(bytes + free, heldBytes)) - grant;
    for (Kept oldest : files) {
      if (bytes <= target || target < 0) {
        break;
      }
      if (oldest.file.delete() || !oldest.file.exists()) {
        bytes -= oldest.bytes;
      }
      // Only an empty directory can be deleted.
      File directory = oldest.file.getParentFile();
      while (!directory.equals(root) && directory.delete()) {
        directory = directory.getParentFile();
      }
    }
    return bytes <= target;
  }

  private static void gather(File directory, int depth, List<Kept> files) {
    File[] entries = directory.listFiles();
    for (File entry : entries == null ? new File[0] : entries) {
      boolean isOwn = OWN_NAME.matcher(entry.getName()).matches();
      if ((depth > 1 || isOwn) && !Files.isSymbolicLink(entry.toPath())) {
        if (isOwn && entry.isFile()) {
          files.add(new Kept(entry));
        } else if (depth > 1) {
          gather(entry, depth - 1, files);
        }
      }
    }
  }

  /** If that fails, the file stays as it is. */
  static void compress(Path plain) {
    String name = plain.getFileName() + ".gz";
    Path unfinished = plain.resolveSibling(UNFINISHED + name);
    try {
      try (FileOutputStream file = new FileOutputStream(unfinished.toFile());
          GZIPOutputStream packed = new GZIPOutputStream(file, 64 << 10)) {
        Files.copy(plain, packed);
        packed.finish();
        // Otherwise a power cut could leave neither.
        file.getFD().sync();
      }
      Files.setLastModifiedTime(unfinished, Files.getLastModifiedTime(plain));
      Files.move(unfinished, plain.resolveSibling(name), StandardCopyOption.ATOMIC_MOVE);
      Files.delete(plain);
    } catch (IOException failure) {
      unfinished.toFile().delete();
    }
  }

  private static final class Kept {
    final File file;
    final long modified;
    final long bytes;

    Kept(File file) {
      this.file = file;
      modified = file.lastModified();
      bytes = Math.max(file.length(), BLOCK_BYTES);
    }
  }
}
