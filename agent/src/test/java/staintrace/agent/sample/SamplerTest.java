package staintrace.agent.sample;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import staintrace.agent.Options;
import staintrace.agent.trace.Clock;

class SamplerTest {
  /** A lane that reads on a simulated clock, and asks its sampler as a probe does. */
  private static final class Reader {
    final Sampler sampler;
    final List<Long> traced = new ArrayList<>();
    long rows;
    long nanoTime;

    Reader(Supplier<Sampler> samplers) {
      sampler = samplers.get();
    }

    /** Returns how many of these rows were traced. */
    int read(long count, double seconds) {
      int before = traced.size();
      for (long row; (row = Math.max(sampler.nextCandidate(), rows + 1)) <= rows + count; ) {
        double elapsed = seconds * (row - rows - 1) / count;
        if (sampler.takes(row, nanoTime + (long) (elapsed * Clock.SECOND_NS))) {
          traced.add(row);
        }
      }
      rows += count;
      nanoTime += (long) (seconds * Clock.SECOND_NS);
      return traced.size() - before;
    }
  }

  private static Supplier<Sampler> samplers(String options) throws Exception {
    return Sampler.forEachLane(Options.parse("dir=unused," + options));
  }

  private static void assertBetween(long least, long most, long actual) {
    assertTrue(least <= actual && actual <= most, actual + " is not in " + least + ".." + most);
  }

  @ParameterizedTest
  @ValueSource(longs = {100, 1_000, 1_000_000})
  void thirtySecondsGiveAboutAsManyTracesAtAnyRate(long rowsPerSecond) throws Exception {
    assertBetween(1_000, 1_500, new Reader(samplers("")).read(30 * rowsPerSecond, 30));
  }

  @Test
  void everyRowOfATrickleIsTraced() throws Exception {
    assertEquals(300, new Reader(samplers("")).read(300, 60));
  }

  @Test
  void aTrickleAfterABurstIsTracedAtOnce() throws Exception {
    Reader reader = new Reader(samplers(""));
    reader.read(100_000, 2);
    int traced = 0;
    for (int row = 0; row < 20; row++) {
      reader.sampler.lookAgain();
      traced += reader.read(1, 0.5);
    }
    assertBetween(5, 20, traced);
  }

  @Test
  void aLaneThatIsOverInAnInstantStillShows() throws Exception {
    Reader reader = new Reader(samplers(""));
    assertBetween(12, 40, reader.read(1_000, 0.001));
    assertEquals(1, reader.traced.get(0));
  }

  @Test
  void tracedRowsFallEvenlyWithinBatchesThatComeInBursts() throws Exception {
    Reader reader = new Reader(samplers(""));
    for (int batch = 0; batch < 300; batch++) {
      reader.read(1_000, 0.002);
      reader.nanoTime += Clock.SECOND_NS;
    }
    int[] byTenthOfBatch = new int[10];
    reader.traced.forEach(row -> byTenthOfBatch[(int) (row % 1_000 / 100)]++);
    int even = reader.traced.size() / 10;
    for (int count : byTenthOfBatch) {
      assertBetween(even * 3 / 4, even * 5 / 4, count);
    }
  }

  @Test
  void aSlowLaneGetsAsManyTracesAsAFastOne() throws Exception {
    Supplier<Sampler> samplers = samplers("");
    Reader fast = new Reader(samplers);
    Reader slow = new Reader(samplers);
    for (int step = 0; step < 600; step++) {
      fast.read(50_000, 0.1);
      slow.read(50, 0.1);
    }
    assertBetween(1_200, 1_500, fast.traced.size());
    assertBetween(1_200, 1_500, slow.traced.size());
  }

  @Test
  void gapsFollowASuddenChangeOfRate() throws Exception {
    Reader reader = new Reader(samplers(""));
    reader.read(100, 10);
    assertBetween(400, 750, reader.read(10_000_000, 10));
    assertBetween(1_000, 3_000, reader.read(6_000, 60));
  }

  @Test
  void anIntervalTakesEveryNthRow() throws Exception {
    Reader reader = new Reader(samplers("stain-trace-sample-interval=300"));
    reader.read(1_000, 1);
    assertEquals(Arrays.asList(300L, 600L, 900L), reader.traced);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "stain-trace-sample-interval=1"})
  void aCapHoldsInEverySecond(String options) throws Exception {
    Reader reader =
        new Reader(samplers("stain-trace-max-traces-per-second-per-worker=10," + options));
    for (int second = 0; second < 20; second++) {
      assertBetween(1, 10, reader.read(10_000, 1));
    }
  }
}
