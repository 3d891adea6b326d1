import java.io.*;
import java.util.*;
import org.flowable.common.engine.api.delegate.event.*;
import org.flowable.dmn.engine.configurator.DmnEngineConfigurator;
import org.flowable.engine.*;
import org.flowable.engine.impl.cfg.StandaloneInMemProcessEngineConfiguration;
import org.flowable.task.api.Task;
import org.flowable.variable.api.event.FlowableVariableEvent;

public class Flowable {
  final ProcessEngine engine;
  // A case that has ended has no variables, so they are noted as they are set.
  final Map<String, Object> lastSet = new HashMap<>();

  public Flowable() {
    var configuration = new StandaloneInMemProcessEngineConfiguration();
    configuration.addConfigurator(new DmnEngineConfigurator());
    configuration.setDisableIdmEngine(true).setDisableEventRegistry(true);
    engine = configuration.setHistory("none").buildProcessEngine();
    engine.getRuntimeService().addEventListener(new AbstractFlowableEventListener() {
      public void onEvent(FlowableEvent event) {
        var variable = (FlowableVariableEvent) event;
        lastSet.put(variable.getVariableName(), variable.getVariableValue());
      }

      public boolean isFailOnException() { return true; }
    }, FlowableEngineEventType.VARIABLE_CREATED, FlowableEngineEventType.VARIABLE_UPDATED);
  }

  /** The tasks that `open` saw last, which spares a query for each step. */
  List<Task> waiting = List.of();

  public void deploy(String folder) throws IOException {
    var deployment = engine.getRepositoryService().createDeployment();
    for (File file : new File(folder).listFiles()) {
      try (var stream = new FileInputStream(file)) { deployment.addInputStream(file.getName(), stream); }
    }
    deployment.deploy();
  }

  public String start(String process, Map<String, Object> variables) {
    return engine.getRuntimeService().startProcessInstanceByKey(process, variables).getId();
  }

  public Map<String, Object> run(String process, Map<String, Object> variables) {
    lastSet.clear();
    start(process, variables);
    return lastSet;
  }

  public Map<String, String> open(String instance) {
    var names = new HashMap<String, String>();
    waiting = tasks(instance);
    for (Task task : waiting) names.put(task.getTaskDefinitionKey(), task.getName());
    return names;
  }

  public boolean over(String instance) {
    return engine.getRuntimeService().createProcessInstanceQuery().processInstanceId(instance).count() == 0;
  }

  public void complete(String instance, String key, Map<String, Object> variables) {
    if (!key.startsWith("ask_")) {
      engine.getTaskService().complete(task(instance, key), variables);
      return;
    }
    var answers = new HashMap<String, String>();
    variables.forEach((name, value) -> answers.put(name, (String) value));
    engine.getFormService().submitTaskFormData(task(instance, key), answers);
  }

  public Map<String, Object> form(String instance, String key) {
    var fields = new HashMap<String, Object>();
    for (var field : engine.getFormService().getTaskFormData(task(instance, key)).getFormProperties()) {
      fields.put(field.getId(), Arrays.asList(field.getValue(), field.getType().getInformation("values")));
    }
    return fields;
  }

  public String description(String instance, String key) {
    return engine.getTaskService().createTaskQuery().taskId(task(instance, key)).singleResult().getDescription();
  }

  List<Task> tasks(String instance) {
    return engine.getTaskService().createTaskQuery().processInstanceId(instance).list();
  }

  String task(String instance, String key) {
    return waiting.stream().filter(each -> each.getTaskDefinitionKey().equals(key)).findAny().get().getId();
  }
}
