package staintrace.agent;

import java.lang.instrument.Instrumentation;
import staintrace.agent.output.TraceFiles;
import staintrace.agent.output.TraceWriter;
import staintrace.agent.probe.Probes;
import staintrace.agent.probe.Wiring;
import staintrace.agent.sample.Sampler;
import staintrace.agent.trace.StampSet;
import staintrace.agent.watch.ThreadSampler;
import staintrace.agent.watch.Watch;
import staintrace.agent.weave.Weaver;

/**
 * The entry point of {@code -javaagent}.
 *
 * <p>{@code weave} adds calls to a few of the engine's classes as they load. They lead to {@code
 * probe}, which follows the rows that {@code sample} picks and makes a {@code trace} of each.
 * {@code watch} samples the threads of the jobs, and {@code output} writes both from a thread of
 * its own.
 */
public final class Agent {
  private Agent() {}

  /** Never throws: an exception from here would keep the JVM from starting. */
  public static void premain(String arguments, Instrumentation instrumentation) {
    Log log = Log.toStandardError();
    try {
      start(Options.parse(arguments), instrumentation, log);
    } catch (Options.Invalid mistake) {
      log.line("tracing is off: " + mistake.getMessage());
    } catch (Throwable bug) {
      log.line("tracing is off: the agent could not start (" + Log.withoutMessage(bug) + ")");
    }
  }

  private static void start(Options options, Instrumentation instrumentation, Log log) {
    if (Probes.areInstalled()) {
      log.line("the agent is given twice; only the first one traces");
      return;
    }
    Watch watch = new Watch();
    Log jobsLog = watch.forRunningJobs(log);
    TraceFiles traces = new TraceFiles(options, jobsLog);
    TraceFiles samples = traces.forSamples();
    ThreadSampler sampler =
        new ThreadSampler(watch, options.stamps() == StampSet.ALL ? samples::add : null);
    TraceWriter writer = new TraceWriter(traces, options.flushInterval(), jobsLog);
    writer.eachRound(
        isFlush -> {
          sampler.run(isFlush);
          if (isFlush) {
            samples.flush();
          }
        });
    Wiring wiring = new Wiring(Sampler.forEachLane(options), writer, options.stamps(), watch, log);
    Probes.install(wiring, jobsLog);
    instrumentation.addTransformer(new Weaver(watch.forAllJobs(log)));
    writer.start();

    Runnable atExit =
        () -> {
          writer.stop();
          if (!wiring.hasSeenASource()) {
            log.line(
                "nothing was traced: no Zeta source task that the agent knows ran in this JVM");
          }
        };
    Runtime.getRuntime().addShutdownHook(new Thread(atExit, "staintrace-exit"));
    log.line("writing traces under " + options.basePath());
  }
}
