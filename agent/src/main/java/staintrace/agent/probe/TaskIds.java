package staintrace.agent.probe;

import java.util.ArrayList;
import java.util.Map;

/**
 * A task's id in the form that StainTrace has: pipeline, group, place in the group and lane, four
 * decimal digits each.
 */
final class TaskIds {
  private static final long FIELD = 10_000;
  private static final long FIRST_PIPELINE = FIELD * FIELD * FIELD;

  private TaskIds() {}

  static long jobOf(Object task) throws ReflectiveOperationException {
    return Reflection.readLong(task, "taskLocation", "taskGroupLocation", "jobId");
  }

  static long of(Object task) throws ReflectiveOperationException {
    Object location = Reflection.read(task, "taskLocation");
    long ownId = Reflection.readLong(location, "taskID");
    if (ownId >= FIRST_PIPELINE) {
      return ownId;
    }
    // Older releases number tasks otherwise, and give a group the id `source * 10,000 + lane`.
    long pipeline = Reflection.readLong(location, "taskGroupLocation", "pipelineId");
    long groupId = Reflection.readLong(location, "taskGroupLocation", "taskGroupId");
    long lane = Reflection.readLong(location, "index");
    long group = (groupId / FIELD + lane) % FIELD;
    // A task on either side of a shuffle is alone, and has no group.
    Object ownGroup = Reflection.read(task, "taskBelongGroup");
    long place =
        ownGroup == null
            ? 0
            : new ArrayList<>(((Map<?, ?>) Reflection.read(ownGroup, "tasks")).keySet())
                .indexOf(ownId);
    return ((pipeline * FIELD + group) * FIELD + place) * FIELD + lane;
  }
}
