package staintrace.agent.weave;

import static staintrace.agent.weave.Target.SLOT_FIELD;

import net.bytebuddy.asm.Advice;
import org.apache.seatunnel.api.table.type.Record;
import org.apache.seatunnel.api.table.type.SeaTunnelRow;
import org.apache.seatunnel.engine.server.task.record.Barrier;
import staintrace.agent.probe.Probes;
import staintrace.agent.probe.SinkProbe;
import staintrace.agent.probe.SourceProbe;
import staintrace.agent.watch.JobWatch;

/** The code that tells of a job as a whole: its states, its checkpoints, and its consumers. */
final class JobAdvice {
  private JobAdvice() {}

  static final class State {
    @Advice.OnMethodEnter(suppress = Throwable.class)
    static void enter(@Advice.FieldValue("jobId") long job, @Advice.Argument(0) Object state) {
      Probes.jobEnters(job, state);
    }
  }

  static final class SendBarrier {
    @Advice.OnMethodEnter(suppress = Throwable.class)
    static void enter(
        @Advice.FieldValue(SLOT_FIELD) Object probe, @Advice.Argument(0) Object barrier) {
      if (probe != null) {
        ((SourceProbe) probe).job.stamp(((Barrier) barrier).getId(), JobWatch.SNAPSHOT_START);
      }
    }

    @Advice.OnMethodExit(suppress = Throwable.class)
    static void exit(
        @Advice.FieldValue(SLOT_FIELD) Object probe, @Advice.Argument(0) Object barrier) {
      if (probe != null) {
        ((SourceProbe) probe).job.stamp(((Barrier) barrier).getId(), JobWatch.BARRIER_EMIT);
      }
    }
  }

  static final class ReceiveBarrier {
    @Advice.OnMethodEnter(suppress = Throwable.class)
    static Object enter(
        @Advice.FieldValue(SLOT_FIELD) Object probe, @Advice.Argument(0) Object record) {
      Object data = ((Record<?>) record).getData();
      // The test for a row is the quicker one.
      if (probe == null || data instanceof SeaTunnelRow || !(data instanceof Barrier)) {
        return null;
      }
      ((SinkProbe) probe).job.stamp(((Barrier) data).getId(), JobWatch.BARRIER_RECEIVE);
      return data;
    }

    @Advice.OnMethodExit(suppress = Throwable.class)
    static void exit(@Advice.FieldValue(SLOT_FIELD) Object probe, @Advice.Enter Object barrier) {
      if (barrier != null && probe != null) {
        ((SinkProbe) probe).job.stamp(((Barrier) barrier).getId(), JobWatch.SNAPSHOT_END);
      }
    }
  }

  static final class CommitInSink {
    @Advice.OnMethodEnter(suppress = Throwable.class)
    static void enter(
        @Advice.FieldValue(SLOT_FIELD) Object probe, @Advice.Argument(0) long checkpoint) {
      if (probe != null) {
        ((SinkProbe) probe).job.stamp(checkpoint, JobWatch.COMMIT_START);
      }
    }

    @Advice.OnMethodExit(suppress = Throwable.class)
    static void exit(
        @Advice.FieldValue(SLOT_FIELD) Object probe, @Advice.Argument(0) long checkpoint) {
      if (probe != null) {
        ((SinkProbe) probe).job.stamp(checkpoint, JobWatch.COMMIT_END);
      }
    }
  }

  static final class CommitOfAllSinks {
    @Advice.OnMethodEnter(suppress = Throwable.class)
    static void enter(@Advice.FieldValue("jobID") long job, @Advice.Argument(0) long checkpoint) {
      Probes.stamp(job, checkpoint, JobWatch.COMMIT_START);
    }

    @Advice.OnMethodExit(suppress = Throwable.class)
    static void exit(@Advice.FieldValue("jobID") long job, @Advice.Argument(0) long checkpoint) {
      Probes.stamp(job, checkpoint, JobWatch.COMMIT_END);
    }
  }

  static final class PollKafka {
    @Advice.OnMethodEnter(suppress = Throwable.class)
    static void enter(
        @Advice.This Object consumer,
        @Advice.FieldValue(value = SLOT_FIELD, readOnly = false) Object lag) {
      lag = Probes.consumerPolls(consumer, lag);
    }
  }
}
