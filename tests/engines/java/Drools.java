import java.io.File;
import java.time.ZonedDateTime;
import java.util.*;
import org.kie.dmn.api.core.*;
import org.kie.dmn.core.internal.utils.DMNRuntimeBuilder;
import org.kie.dmn.validation.*;
import org.kie.internal.io.ResourceFactory;

public class Drools {
  final DMNValidator validator = DMNValidatorFactory.newValidator();
  DMNRuntime runtime;
  DMNModel model;

  public void load(String path) {
    var file = new File(path);
    requireNoErrors(validator.validate(file, DMNValidator.Validation.VALIDATE_SCHEMA, DMNValidator.Validation.VALIDATE_COMPILATION));
    runtime = DMNRuntimeBuilder.fromDefaults().buildConfiguration()
        .fromResources(List.of(ResourceFactory.newFileResource(file))).getOrElseThrow(RuntimeException::new);
    model = runtime.getModels().get(0);
  }

  public Object decide(String decision, Map<String, Object> variables) {
    DMNContext context = runtime.newContext();
    // Drools wants every input, if only as null.
    for (var input : model.getInputs()) {
      Object value = variables.get(input.getName());
      boolean isTime = value != null && input.getType().getName().startsWith("date");
      context.set(input.getName(), isTime ? ZonedDateTime.parse((String) value) : value);
    }
    DMNResult result = runtime.evaluateById(model, context, decision);
    requireNoErrors(result.getMessages());
    return result.getDecisionResultById(decision).getResult();
  }

  static void requireNoErrors(List<DMNMessage> messages) {
    for (DMNMessage message : messages) {
      if (message.getSeverity() == DMNMessage.Severity.ERROR) throw new IllegalStateException(message.toString());
    }
  }
}
