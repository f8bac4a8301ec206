package staintrace.agent.output;

/** The two kinds of a job's files. SeaTunnel's own analyzer opens only those that end in .jsonl. */
enum FileKind {
  TRACES("traces-", ".jsonl", "traces"),
  SAMPLES("threads-", ".samples", "lines of samples");

  final String start;
  final String ending;

  /** What its lines are called in a message. */
  final String noun;

  FileKind(String start, String ending, String noun) {
    this.start = start;
    this.ending = ending;
    this.noun = noun;
  }
}
