package staintrace.agent.watch;

import java.lang.management.ThreadInfo;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import staintrace.agent.output.Json;

/**
 * A few seconds of one job's samples. Each line has the frames that it refers to, so that it can be
 * read whichever others are lost.
 */
final class SampleLine {
  private static final int VERSION = 1;
  private static final String THIS_JVM = Long.toHexString(ThreadLocalRandom.current().nextLong());

  private final Map<String, Integer> texts = new LinkedHashMap<>();
  private final Map<List<StackTraceElement>, Integer> stackNumbers = new LinkedHashMap<>();
  private final Map<String, Integer> stacks = new LinkedHashMap<>();
  private final List<Json> samples = new ArrayList<>();

  /** A thread, for a sample of this line. */
  String thread(ThreadInfo thread, long cpuNs, boolean isShared) {
    int stack = stackNumbers.computeIfAbsent(Arrays.asList(thread.getStackTrace()), this::stack);
    return Json.list(
        numberOf(thread.getThreadName(), texts),
        thread.getThreadId(),
        Json.text(thread.getThreadState().name()),
        stack,
        cpuNs < 0 ? null : cpuNs,
        isShared);
  }

  private int stack(List<StackTraceElement> frames) {
    Object[] numbers =
        frames.stream()
            .map(frame -> numberOf(frame.getClassName() + "." + frame.getMethodName(), texts))
            .toArray();
    return numberOf(Json.list(numbers), stacks);
  }

  private static int numberOf(String item, Map<String, Integer> items) {
    return items.computeIfAbsent(item, key -> items.size());
  }

  void add(Json sample) {
    samples.add(sample);
  }

  int size() {
    return samples.size();
  }

  byte[] bytes(JobWatch job) {
    Json line =
        new Json()
            .add("staintrace_samples", VERSION)
            .add("job", Json.text(Long.toString(job.id)))
            .add("jvm", Json.text(THIS_JVM))
            .add("cores", Runtime.getRuntime().availableProcessors())
            .add("most_heap_bytes", Runtime.getRuntime().maxMemory());
    job.addFacts(line);
    line.add("texts", Json.list(texts.keySet().stream().map(Json::text).toArray()))
        .add("stacks", Json.list(stacks.keySet().toArray()))
        .add("samples", Json.list(samples.toArray()));
    return (line + "\n").getBytes(StandardCharsets.UTF_8);
  }
}
