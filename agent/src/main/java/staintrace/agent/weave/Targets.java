package staintrace.agent.weave;

import java.util.HashMap;
import java.util.Map;

/** Every class that the agent changes, in the order in which a row meets them. */
final class Targets {
  private static final String SEATUNNEL = "org.apache.seatunnel.";
  private static final String TASK = SEATUNNEL + "engine.server.task.";
  private static final String RECORD = SEATUNNEL + "api.table.type.Record";
  private static final String OBJECT = "java.lang.Object";
  private static final String NO_TRACES = "there will be no traces";
  private static final String NO_SHUFFLES = "jobs with a shuffle are not traced";

  private Targets() {}

  private static Target tableWriter(String parent) {
    return new Target(
            SEATUNNEL + parent + ".multitablesink.MultiTableWriterRunnable",
            "the real writes are not stamped")
        .changing(TableWriteCalls::bracketed, "run");
  }

  /** By the names that the JVM uses, with slashes. */
  static Map<String, Target> byInternalName() {
    Target[] targets = {
      new Target(SEATUNNEL + "api.table.type.SeaTunnelRow", NO_TRACES),
      new Target(TASK + "flow.SourceFlowLifeCycle", NO_TRACES)
          .advising(SourceAdvice.Open.class, "open")
          .advising(SourceAdvice.Poll.class, "collect")
          .advising(JobAdvice.SendBarrier.class, "triggerBarrier", TASK + "record.Barrier"),
      new Target(TASK + "SeaTunnelSourceCollector", NO_TRACES)
          .advising(SourceAdvice.Collect.class, "collect", OBJECT)
          .advising(SourceAdvice.Emit.class, "sendRecordToNext", RECORD),
      new Target(SEATUNNEL + "core.starter.flowcontrol.FlowControlGate", NO_TRACES)
          .advising(SourceAdvice.Limiter.class, "audit", SEATUNNEL + "api.table.type.SeaTunnelRow"),
      new Target(TASK + "flow.TransformFlowLifeCycle", "jobs with a transform are not traced")
          .advising(SourceAdvice.Transform.class, "received", RECORD),
      // Both kinds of queue, the blocking one and the Disruptor, are behind this class.
      new Target(TASK + "flow.IntermediateQueueFlowLifeCycle", NO_TRACES)
          .advising(SourceAdvice.Enqueue.class, "received", RECORD),
      new Target(TASK + "flow.ShuffleSinkFlowLifeCycle", NO_SHUFFLES)
          .advising(SourceAdvice.Enqueue.class, "received", RECORD),
      new Target(SEATUNNEL + "engine.server.serializable.RecordSerializer", NO_SHUFFLES)
          .advising(
              ShuffleAdvice.Write.class, "write", "com.hazelcast.nio.ObjectDataOutput", RECORD)
          .advising(ShuffleAdvice.Read.class, "read", "com.hazelcast.nio.ObjectDataInput"),
      new Target(TASK + "flow.SinkFlowLifeCycle", NO_TRACES)
          .advising(SinkAdvice.Open.class, "open")
          .advising(SinkAdvice.Receive.class, "received", RECORD)
          .advising(JobAdvice.ReceiveBarrier.class, "received", RECORD)
          .advising(JobAdvice.CommitInSink.class, "notifyCheckpointComplete", "long")
          .advising(SinkAdvice.Close.class, "close"),
      tableWriter("api.sink"),
      // Up to 2.3.5.
      tableWriter("connectors.seatunnel.common"),
      new Target(
              SEATUNNEL + "connectors.seatunnel.jdbc.internal.JdbcOutputFormat",
              "a JDBC write is stamped without its flush")
          .advising(JdbcAdvice.Add.class, "writeRecord", OBJECT)
          .advising(JdbcAdvice.Flush.class, "flush"),
      new Target(TASK + "SinkAggregatedCommitterTask", "a checkpoint's commit is not timed")
          .advising(JobAdvice.CommitOfAllSinks.class, "notifyCheckpointComplete", "long"),
      new Target(
              SEATUNNEL + "engine.server.dag.physical.PhysicalPlan", "how a job ended is not known")
          .advising(JobAdvice.State.class, "updateJobState", Target.ANY_TYPE),
      new Target("org.apache.kafka.clients.consumer.KafkaConsumer", "a consumer's lag is not known")
          .advising(JobAdvice.PollKafka.class, "poll", "java.time.Duration"),
    };
    Map<String, Target> byName = new HashMap<>();
    for (Target target : targets) {
      byName.put(target.name().replace('.', '/'), target);
    }
    return byName;
  }
}
