package staintrace.agent.output;

import java.util.Locale;
import java.util.StringJoiner;

/** A JSON object being written. Its values are numbers, booleans, or text that is already JSON. */
public final class Json {
  private final StringJoiner members = new StringJoiner(",", "{", "}");

  /** A null is left out. */
  public Json add(String key, Object value) {
    if (value != null) {
      members.add(text(key) + ":" + value);
    }
    return this;
  }

  public static String list(Object... values) {
    StringJoiner list = new StringJoiner(",", "[", "]");
    for (Object value : values) {
      list.add(String.valueOf(value));
    }
    return list.toString();
  }

  public static String text(String text) {
    StringBuilder json = new StringBuilder(text.length() + 2).append('"');
    for (char character : text.toCharArray()) {
      if (character == '"' || character == '\\') {
        json.append('\\').append(character);
      } else if (character < ' ') {
        json.append(String.format(Locale.ROOT, "\\u%04x", (int) character));
      } else {
        json.append(character);
      }
    }
    return json.append('"').toString();
  }

  @Override
  public String toString() {
    return members.toString();
  }
}
