package staintrace.agent.weave;

import static staintrace.agent.weave.Target.SLOT_FIELD;

import net.bytebuddy.asm.Advice;
import org.apache.seatunnel.api.table.type.Record;
import org.apache.seatunnel.api.table.type.SeaTunnelRow;
import staintrace.agent.probe.Journey;
import staintrace.agent.probe.Probes;
import staintrace.agent.probe.SinkProbe;
import staintrace.agent.probe.Slot;

/** The code that is copied into the methods of a sink's task. See {@link SourceAdvice}. */
final class SinkAdvice {
  private SinkAdvice() {}

  static final class Open {
    @Advice.OnMethodExit(suppress = Throwable.class)
    static void exit(@Advice.This Object sinkFlow) {
      Probes.sinkOpened(sinkFlow);
    }
  }

  static final class Receive {
    @Advice.OnMethodEnter(suppress = Throwable.class)
    static Journey enter(
        @Advice.FieldValue(SLOT_FIELD) Object probe, @Advice.Argument(0) Object record) {
      if (probe == null) {
        return null;
      }
      Object data = ((Record<?>) record).getData();
      // Once it knows the exact class, the JIT drops the slower test for the interface.
      boolean isWovenRow = data instanceof SeaTunnelRow && data instanceof Slot;
      if (isWovenRow) {
        ((SinkProbe) probe).countRow();
      }
      Object journeys = isWovenRow ? ((Slot) data).staintraceSlot() : null;
      Journey journey = journeys == null ? null : ((SinkProbe) probe).receive(journeys, record);
      if (journey != null) {
        journey.queueOut.nanoTime = System.nanoTime();
      }
      return journey;
    }

    @Advice.OnMethodExit(suppress = Throwable.class)
    static void exit(@Advice.Enter Journey journey) {
      if (journey != null) {
        journey.sinkReturned(System.nanoTime());
      }
    }
  }

  static final class Close {
    @Advice.OnMethodExit(onThrowable = Throwable.class, suppress = Throwable.class)
    static void exit(@Advice.FieldValue(SLOT_FIELD) Object probe) {
      if (probe != null) {
        ((SinkProbe) probe).closed();
      }
    }
  }
}
