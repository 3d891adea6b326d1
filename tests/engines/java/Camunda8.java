import java.io.*;
import java.util.*;
import org.camunda.dmn.DmnEngine;
import org.camunda.dmn.parser.ParsedDmn;
import org.camunda.feel.FeelEngine;
import scala.jdk.javaapi.CollectionConverters;

/** Camunda 8's DMN engine and its FEEL engine. Zeebe, which calls them, is not open source. */
public class Camunda8 {
  final DmnEngine dmn = new DmnEngine.Builder().build();
  final FeelEngine feel = new FeelEngine.Builder().build();
  final Map<String, ParsedDmn> byDecision = new HashMap<>();
  final Map<String, org.camunda.feel.syntaxtree.ParsedExpression> parsed = new HashMap<>();

  public void load(String file) throws IOException {
    try (var stream = new FileInputStream(file)) {
      ParsedDmn model = right(dmn.parse(stream));
      model.decisions().foreach(decision -> byDecision.put(decision.id(), model));
    }
  }

  public Object decide(String decision, Map<String, Object> variables) {
    return plain(right(dmn.eval(byDecision.get(decision), decision, variables)).value());
  }

  public Object evaluate(String expression, Map<String, Object> variables) {
    var tree = parsed.computeIfAbsent(expression, text -> right(feel.parseExpression(text)));
    return plain(right(feel.eval(tree, variables)));
  }

  static <T> T right(scala.util.Either<?, T> result) {
    if (result.isLeft()) throw new IllegalStateException(result.toString());
    return result.right().get();
  }

  static Object plain(Object value) {
    if (value instanceof scala.Option<?> option && option.isEmpty()) return null;
    if (value instanceof scala.math.BigDecimal number) return number.doubleValue();
    if (value instanceof scala.collection.Map<?, ?> map) return plain(CollectionConverters.asJava(map));
    if (value instanceof scala.collection.Seq<?> items) return plain(CollectionConverters.asJava(items));
    if (value instanceof List<?> items) return items.stream().map(Camunda8::plain).toList();
    if (value instanceof Map<?, ?> map) {
      var copy = new HashMap<Object, Object>();
      map.forEach((key, item) -> copy.put(key, plain(item)));
      return copy;
    }
    return value;
  }
}
