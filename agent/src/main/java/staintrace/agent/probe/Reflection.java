package staintrace.agent.probe;

import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Reads the engine's private state. It is slow, and never used on a row's way. */
final class Reflection {
  private Reflection() {}

  /** Follows a chain of fields, each of which may be a superclass's. */
  static Object read(Object start, String... fields) throws ReflectiveOperationException {
    Object value = start;
    for (String name : fields) {
      if (value == null) {
        throw new NoSuchFieldException("null where an object with '" + name + "' was expected");
      }
      Field field = find(value.getClass(), name);
      field.setAccessible(true);
      value = field.get(value);
    }
    return value;
  }

  static long readLong(Object start, String... fields) throws ReflectiveOperationException {
    return ((Number) read(start, fields)).longValue();
  }

  /** A public method that takes nothing. */
  static Object call(Object object, String name) throws ReflectiveOperationException {
    Method method = object.getClass().getMethod(name);
    method.setAccessible(true);
    return method.invoke(object);
  }

  static boolean isA(String simpleClassName, Object object) {
    return object != null && object.getClass().getName().endsWith("." + simpleClassName);
  }

  private static Field find(Class<?> type, String name) throws NoSuchFieldException {
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      try {
        return owner.getDeclaredField(name);
      } catch (NoSuchFieldException notInThisOne) {
        continue;
      }
    }
    throw new NoSuchFieldException(type.getName() + " has no field '" + name + "'");
  }
}
