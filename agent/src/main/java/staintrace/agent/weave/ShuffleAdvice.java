package staintrace.agent.weave;

import java.io.DataOutput;
import java.io.IOException;
import java.io.InputStream;
import net.bytebuddy.asm.Advice;
import org.apache.seatunnel.api.table.type.Record;
import staintrace.agent.probe.Shuffle;
import staintrace.agent.probe.Slot;

/** The code that is copied into the serializer of a shuffle's records. */
final class ShuffleAdvice {
  private ShuffleAdvice() {}

  static final class Write {
    @Advice.OnMethodExit(suppress = Throwable.class)
    static void exit(@Advice.Argument(0) Object out, @Advice.Argument(1) Object record)
        throws IOException {
      Object data = ((Record<?>) record).getData();
      Object journeys = data instanceof Slot ? ((Slot) data).staintraceSlot() : null;
      if (journeys != null) {
        Shuffle.afterWrite((DataOutput) out, journeys, record);
      }
    }
  }

  static final class Read {
    @Advice.OnMethodExit(suppress = Throwable.class)
    static void exit(@Advice.Argument(0) Object in, @Advice.Return Object record)
        throws IOException {
      if (in instanceof InputStream && ((InputStream) in).available() > 0) {
        Shuffle.afterRead((InputStream) in, ((Record<?>) record).getData(), record);
      }
    }
  }
}
