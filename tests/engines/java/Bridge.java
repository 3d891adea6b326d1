import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.*;
import java.lang.reflect.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** Calls an engine's methods for the tests. Each line in is [name, arguments...], and each line out an answer. */
public class Bridge {
  public static void main(String[] arguments) throws Exception {
    var out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var json = new ObjectMapper();
    Object engine = Class.forName(arguments[0]).getConstructor().newInstance();
    var methods = new HashMap<Object, Method>();
    for (Method method : engine.getClass().getDeclaredMethods()) methods.put(method.getName(), method);
    for (String line; (line = in.readLine()) != null; ) {
      List<?> call = json.readValue(line, List.class);
      try {
        Object value = methods.get(call.get(0)).invoke(engine, call.subList(1, call.size()).toArray());
        out.println(json.writeValueAsString(Collections.singletonMap("value", value)));
      } catch (InvocationTargetException failure) {
        var causes = new StringBuilder();
        for (Throwable cause = failure.getCause(); cause != null; cause = cause.getCause()) causes.append(cause).append('\n');
        out.println(json.writeValueAsString(Map.of("error", causes.toString())));
      }
    }
    System.exit(0);
  }
}
