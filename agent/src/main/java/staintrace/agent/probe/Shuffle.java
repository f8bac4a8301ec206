package staintrace.agent.probe;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import staintrace.agent.trace.Clock;
import staintrace.agent.trace.Lane;
import staintrace.agent.trace.Moment;
import staintrace.agent.trace.Stamp;

/**
 * Takes a sampled row's stamps through a shuffle, where the row is serialized and may reach another
 * worker. They follow the row's own bytes. Each item of a Hazelcast queue is a buffer of its own,
 * so a worker without the agent reads the row and never looks at the rest.
 */
public final class Shuffle {
  /** What a {@link Journey} has for its queue. */
  static final Object QUEUE = new Object();

  /** "stain", and the version of what follows. */
  private static final long MARK = 0x737461696e000001L;

  private static final long THIS_JVM = ThreadLocalRandom.current().nextLong();

  private Shuffle() {}

  /** {@code journeys} is what the row has in its slot. */
  public static void afterWrite(DataOutput out, Object journeys, Object record) throws IOException {
    for (Journey journey : ((Journeys) journeys).all) {
      if (journey.isIn(QUEUE, record)) {
        out.write(bytesOf(journey));
        journey.handOver();
        return;
      }
    }
  }

  public static void afterRead(InputStream rest, Object row, Object record) throws IOException {
    DataInputStream in = new DataInputStream(rest);
    if (!(row instanceof Slot) || in.available() < Long.BYTES || in.readLong() != MARK) {
      return;
    }
    boolean isFromHere = in.readLong() == THIS_JVM;
    Clock theirs = new Clock(in.readLong());
    Clock clock = isFromHere ? theirs : Clock.setToWallClock();
    Lane lane = new Lane(in.readLong(), in.readLong(), clock);
    long rowNumber = in.readLong();
    String table = in.readUTF();
    List<Moment> moments = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      Moment moment = new Moment(Stamp.valueOf(in.readUTF()));
      moments.add(moment.at(theirs.sinceEpochNs(in.readLong()) - clock.sinceEpochNs(0)));
    }
    Journeys.add((Slot) row, new Journey(lane, rowNumber, table, moments, QUEUE, record));
  }

  private static byte[] bytesOf(Journey journey) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    Lane lane = journey.lane;
    for (long number :
        new long[] {
          MARK, THIS_JVM, lane.clock.sinceEpochNs(0), lane.jobId, lane.sourceTask, journey.rowNumber
        }) {
      out.writeLong(number);
    }
    out.writeUTF(journey.table);
    out.writeInt(journey.moments.size());
    for (Moment moment : journey.moments) {
      out.writeUTF(moment.stamp.name());
      out.writeLong(moment.nanoTime);
    }
    return bytes.toByteArray();
  }
}
