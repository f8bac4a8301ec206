package staintrace.agent.sample;

import java.util.concurrent.ThreadLocalRandom;
import staintrace.agent.trace.Clock;

/**
 * Leaves as many rows between traces as keeps a lane to its share of the {@link Budget}. Each gap
 * is random, so that the traced rows never fall in step with a batch.
 */
final class AdaptiveSampler implements Sampler {
  /** A long gap is reconsidered this often, in case the lane has slowed down since it was drawn. */
  private static final long MOST_ROWS_BETWEEN_LOOKS = 128;

  /** A gap is at most this part of the rows so far, so that a lane with few rows still shows. */
  private static final double EARLY_GAP_SHARE = 1.0 / 3;

  /**
   * After a burst, the gaps take long to shrink. Meanwhile a trace is due after so many usual gaps
   * in time.
   */
  private static final double MOST_GAPS_IN_TIME = 4;

  private final Budget budget;
  private final Cap cap;
  private final RecentRate rate = new RecentRate();

  private long lastRow;
  private long lastNanoTime;
  private long lastDueNanoTime;
  private long countedPeriod = Long.MIN_VALUE;
  private long nextCandidate = 1;
  private double meanGap = 1;
  private boolean isEarly = true;

  /** How far off the next trace is, in mean gaps, so that it holds when the mean gap changes. */
  private double gapsToGo;

  AdaptiveSampler(Budget budget, Cap cap) {
    this.budget = budget;
    this.cap = cap;
  }

  @Override
  public long nextCandidate() {
    return nextCandidate;
  }

  @Override
  public boolean takes(long row, long nanoTime) {
    gapsToGo -= (row - lastRow) / meanGap;
    double longestSeconds = Math.max(1, MOST_GAPS_IN_TIME / budget.perSecondOfEachLane());
    boolean isDue = gapsToGo <= 0 || nanoTime - lastDueNanoTime > longestSeconds * Clock.SECOND_NS;
    // Early traces are few, about eight for each tenfold of the rows, and no lane should lack them.
    boolean isTaken = isDue && (isEarly || budget.trySpend(nanoTime)) && cap.tryTake(nanoTime);
    if (isDue) {
      lastDueNanoTime = nanoTime;
      gapsToGo = ThreadLocalRandom.current().nextDouble(0.5, 1.5);
    }
    adapt(row, nanoTime);
    long rowsToGo = (long) Math.ceil(gapsToGo * meanGap);
    nextCandidate = row + Math.max(1, Math.min(rowsToGo, MOST_ROWS_BETWEEN_LOOKS));
    return isTaken;
  }

  @Override
  public void lookAgain() {
    nextCandidate = lastRow + 1;
  }

  private void adapt(long row, long nanoTime) {
    // The first row is asked about before the job starts, and may wait long for its query.
    if (lastRow > 1) {
      rate.add(row - lastRow, nanoTime - lastNanoTime);
    }
    lastRow = row;
    lastNanoTime = nanoTime;

    long period = Budget.periodOf(nanoTime);
    if (row > 1 && period != countedPeriod) {
      countedPeriod = period;
      budget.countLane(period);
    }

    double affordableGap = rate.perSecond() / budget.perSecondOfEachLane();
    double earlyGap = row * EARLY_GAP_SHARE;
    isEarly = earlyGap < affordableGap;
    // Gaps are at most 1.5 times the mean, so this least mean takes every row of a slow lane.
    meanGap = Math.max(Math.min(affordableGap, earlyGap), 0.5);
  }
}
