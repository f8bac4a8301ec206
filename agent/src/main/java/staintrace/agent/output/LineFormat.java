package staintrace.agent.output;

import java.nio.charset.StandardCharsets;
import staintrace.agent.trace.Clock;
import staintrace.agent.trace.Stamp;
import staintrace.agent.trace.StampSet;
import staintrace.agent.trace.Trace;

/** A trace as a line of OTLP/JSON, byte for byte as the engine lays it out. */
final class LineFormat {
  private final StampSet stamps;

  LineFormat(StampSet stamps) {
    this.stamps = stamps;
  }

  byte[] line(Trace trace) {
    long[] timesNs = trace.timesSinceEpochNs();
    StringBuilder events = new StringBuilder(4096);
    long startNs = Long.MAX_VALUE;
    long endNs = 0;
    long emitNs = 0;
    for (int index = 0; index < timesNs.length; index++) {
      Stamp stamp = trace.moments.get(index).stamp;
      if (!stamps.includes(stamp)) {
        continue;
      }
      long timeNs = stamps.rounded(timesNs[index]);
      startNs = Math.min(startNs, timeNs);
      endNs = timeNs;
      if (stamp == Stamp.SOURCE_EMIT) {
        emitNs = timeNs;
      }
      appendEvent(
          events, stamp, timeNs, stamp.isInSinkTask() ? trace.sinkTask : trace.lane.sourceTask);
    }

    String line =
        "{\"resourceSpans\":[{\"resource\":{\"attributes\":["
            + text("service.name", "seatunnel")
            + ","
            + text("seatunnel.job_id", Long.toString(trace.lane.jobId))
            + "]},\"scopeSpans\":[{\"scope\":{\"name\":\"seatunnel.stain_trace\"},\"spans\":[{"
            + ("\"traceId\":\"" + hex(0) + hex(trace.id(emitNs / Clock.MILLISECOND_NS)) + "\",")
            + ("\"spanId\":\"" + hex(trace.sinkTask) + "\",")
            + "\"parentSpanId\":\"\",\"name\":\"seatunnel.record\",\"kind\":1,"
            + ("\"startTimeUnixNano\":\"" + startNs + "\",")
            + ("\"endTimeUnixNano\":\"" + endNs + "\",")
            + "\"attributes\":["
            + text("seatunnel.table_id", trace.table)
            + ","
            + number("seatunnel.sink_task_id", trace.sinkTask)
            + ("],\"events\":[" + events + "],")
            + "\"status\":{\"code\":1}}]}]}]}\n";
    return line.getBytes(StandardCharsets.UTF_8);
  }

  private static void appendEvent(StringBuilder events, Stamp stamp, long timeNs, long task) {
    events.append(events.length() == 0 ? "" : ",");
    events.append("{\"name\":\"").append(stamp.name());
    events.append("\",\"timeUnixNano\":\"").append(timeNs);
    events.append("\",\"attributes\":[").append(number("seatunnel.stage_code", stamp.code));
    events.append(',').append(number("seatunnel.task_id", task)).append("]}");
  }

  private static String number(String key, long value) {
    return "{\"key\":\"" + key + "\",\"value\":{\"intValue\":\"" + value + "\"}}";
  }

  private static String text(String key, String value) {
    return "{\"key\":\"" + key + "\",\"value\":{\"stringValue\":" + Json.text(value) + "}}";
  }

  private static String hex(long value) {
    String digits = Long.toHexString(value);
    return "0000000000000000".substring(digits.length()) + digits;
  }
}
