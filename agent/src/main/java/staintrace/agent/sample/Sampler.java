package staintrace.agent.sample;

import java.util.function.Supplier;
import staintrace.agent.Options;

/**
 * Picks the rows of one lane to trace. It is asked before a row is read, so that what a row costs
 * has no bearing on whether it is picked.
 */
public interface Sampler {
  /** The engine's default cap. */
  int USUAL_TRACES_PER_SECOND = 50;

  /** The number of the next row to ask about, from 1. The rows before it are not traced. */
  long nextCandidate();

  /** Whether to trace that row. Moves {@link #nextCandidate} past it. */
  boolean takes(long row, long nanoTime);

  /** Asks to be asked about the next row, since time has passed. */
  default void lookAgain() {}

  /** Makes samplers that share this JVM's traces a second. */
  static Supplier<Sampler> forEachLane(Options options) {
    int perSecond = options.tracesPerSecond().orElse(USUAL_TRACES_PER_SECOND);
    if (options.sampleInterval().isPresent()) {
      Cap cap = new Cap(perSecond);
      return () -> new FixedSampler(options.sampleInterval().getAsInt(), cap);
    }
    Budget budget = new Budget(perSecond);
    // Left to itself, the agent keeps to the budget on average. A user's cap holds in every second.
    Cap cap = new Cap(options.tracesPerSecond().orElse(Integer.MAX_VALUE));
    return () -> new AdaptiveSampler(budget, cap);
  }
}
