package staintrace.agent.watch;

/** How many messages one consumer has yet to fetch. */
public interface ConsumerLag {
  /** Otherwise it has most likely been closed. */
  boolean isInUse();

  /** Null where it cannot tell. */
  Long messages();
}
