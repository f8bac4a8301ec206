package staintrace.agent.weave;

import static net.bytebuddy.matcher.ElementMatchers.is;
import static net.bytebuddy.matcher.ElementMatchers.isBridge;
import static net.bytebuddy.matcher.ElementMatchers.isStatic;
import static net.bytebuddy.matcher.ElementMatchers.named;
import static net.bytebuddy.matcher.ElementMatchers.not;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.asm.AsmVisitorWrapper;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.modifier.FieldPersistence;
import net.bytebuddy.description.modifier.SyntheticState;
import net.bytebuddy.description.modifier.Visibility;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.DynamicType;
import net.bytebuddy.dynamic.VisibilityBridgeStrategy;
import net.bytebuddy.dynamic.scaffold.TypeValidation;
import net.bytebuddy.implementation.FieldAccessor;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.implementation.bytecode.member.MethodInvocation;
import net.bytebuddy.pool.TypePool;
import staintrace.agent.probe.Probes;
import staintrace.agent.probe.Slot;

/** One class of the engine and what is woven into it: always a {@link Slot}, and mostly advice. */
final class Target {
  static final String SLOT_FIELD = "staintrace$slot";

  /** For the one parameter of a method, where releases have its class in different packages. */
  static final String ANY_TYPE = "*";

  private final String name;
  private final String loss;
  private final List<Function<TypeDescription, AsmVisitorWrapper>> changes = new ArrayList<>();

  /** {@code loss} tells the user what goes missing if this class has to be left alone. */
  Target(String name, String loss) {
    this.name = name;
    this.loss = loss;
  }

  /** Adds advice to the method with this name and these types of parameters. */
  Target advising(Class<?> advice, String method, String... parameterTypes) {
    return changing(found -> guarded(advice).on(is(found)), method, parameterTypes);
  }

  /** As {@link #advising}, for a change that advice cannot express. */
  Target changing(
      Function<MethodDescription, AsmVisitorWrapper> change,
      String method,
      String... parameterTypes) {
    changes.add(type -> change.apply(find(type, method, parameterTypes)));
    return this;
  }

  String name() {
    return name;
  }

  String loss() {
    return loss;
  }

  byte[] weave(byte[] original, ClassLoader loader) {
    requireAgentIsVisible(loader);
    ClassFileLocator classFiles =
        new ClassFileLocator.Compound(
            ClassFileLocator.Simple.of(name, original), ClassFileLocator.ForClassLoader.of(loader));
    TypePool types = TypePool.Default.WithLazyResolution.of(classFiles);
    TypeDescription type = types.describe(name).resolve();
    requireStableSerialForm(type);

    DynamicType.Builder<?> builder =
        new ByteBuddy()
            .with(TypeValidation.DISABLED)
            .with(Implementation.Context.Disabled.Factory.INSTANCE)
            .with(VisibilityBridgeStrategy.Default.NEVER)
            .redefine(type, classFiles)
            .defineField(
                SLOT_FIELD,
                Object.class,
                Visibility.PRIVATE,
                FieldPersistence.TRANSIENT,
                SyntheticState.SYNTHETIC)
            .implement(Slot.class)
            .intercept(FieldAccessor.ofField(SLOT_FIELD));
    for (Function<TypeDescription, AsmVisitorWrapper> change : changes) {
      builder = builder.visit(change.apply(type));
    }
    return builder.make(types).getBytes();
  }

  /** Woven code that could not reach the agent's classes would fail in the job's thread. */
  private static void requireAgentIsVisible(ClassLoader loader) {
    try {
      if (Class.forName(Slot.class.getName(), false, loader) == Slot.class) {
        return;
      }
    } catch (ClassNotFoundException hidden) {
      // The same as finding another copy.
    }
    throw new UnexpectedShape("its class loader cannot see the agent");
  }

  /** Java would derive a new version from the slot's methods, and other nodes would refuse it. */
  private static void requireStableSerialForm(TypeDescription type) {
    boolean hasVersion = !type.getDeclaredFields().filter(named("serialVersionUID")).isEmpty();
    if (type.isAssignableTo(Serializable.class) && !hasVersion) {
      throw new UnexpectedShape("it is serializable but has no serialVersionUID");
    }
  }

  private static MethodDescription find(
      TypeDescription type, String method, String... parameterTypes) {
    for (MethodDescription candidate :
        type.getDeclaredMethods().filter(named(method).and(not(isStatic().or(isBridge()))))) {
      List<String> found = new ArrayList<>();
      candidate
          .getParameters()
          .asTypeList()
          .asErasures()
          .forEach(erasure -> found.add(erasure.getName()));
      List<String> wanted = Arrays.asList(parameterTypes);
      if (found.equals(wanted) || found.size() == 1 && wanted.contains(ANY_TYPE)) {
        return candidate;
      }
    }
    throw new UnexpectedShape(
        "it has no method " + method + "(" + String.join(", ", parameterTypes) + ")");
  }

  /**
   * Whatever the advice throws goes to {@link Probes#failed}. The advice is read as a class file,
   * because reflecting on it could load the engine's classes from inside the weaver, unwoven.
   */
  private static Advice guarded(Class<?> advice) {
    ClassFileLocator classFiles = ClassFileLocator.ForClassLoader.of(advice.getClassLoader());
    TypeDescription description =
        TypePool.Default.of(classFiles).describe(advice.getName()).resolve();
    MethodDescription.InDefinedShape failed =
        TypeDescription.ForLoadedType.of(Probes.class)
            .getDeclaredMethods()
            .filter(named("failed"))
            .getOnly();
    return Advice.to(description, classFiles)
        .withExceptionHandler(new Advice.ExceptionHandler.Simple(MethodInvocation.invoke(failed)));
  }
}
