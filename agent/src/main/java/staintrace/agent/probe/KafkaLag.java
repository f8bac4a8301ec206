package staintrace.agent.probe;

import java.lang.ref.WeakReference;
import java.util.Map;
import staintrace.agent.trace.Clock;
import staintrace.agent.watch.ConsumerLag;

/** How many messages a consumer has yet to fetch, by its own metrics, which any thread may read. */
final class KafkaLag implements ConsumerLag {
  /** The figure stays as it was when the broker is out of reach, so it needs a recent answer. */
  private static final long FRESH_NS = 5 * Clock.SECOND_NS;

  private static final long LONGEST_UNUSED_NS = 30 * Clock.SECOND_NS;

  private volatile long lastPoll = System.nanoTime() - LONGEST_UNUSED_NS;
  private final WeakReference<Object> consumer;
  private double fetches;
  private long lastAnswer;

  KafkaLag(Object consumer) {
    this.consumer = new WeakReference<>(consumer);
  }

  void notePoll() {
    lastPoll = System.nanoTime();
  }

  @Override
  public boolean isInUse() {
    return System.nanoTime() - lastPoll < LONGEST_UNUSED_NS;
  }

  @Override
  public Long messages() {
    Long lag = null;
    try {
      for (Map.Entry<?, ?> metric :
          ((Map<?, ?>) Reflection.call(consumer.get(), "metrics")).entrySet()) {
        Object name = Reflection.call(metric.getKey(), "name");
        if (name.equals("records-lag")) {
          lag = (lag == null ? 0 : lag) + Math.max((long) valueOf(metric), 0);
        } else if (name.equals("fetch-total") && valueOf(metric) != fetches) {
          fetches = valueOf(metric);
          lastAnswer = System.nanoTime();
        }
      }
    } catch (ReflectiveOperationException | RuntimeException closedOrUnknown) {
      return null;
    }
    return fetches > 0 && System.nanoTime() - lastAnswer < FRESH_NS ? lag : null;
  }

  private static double valueOf(Map.Entry<?, ?> metric) throws ReflectiveOperationException {
    return ((Number) Reflection.call(metric.getValue(), "metricValue")).doubleValue();
  }
}
