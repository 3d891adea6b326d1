import java.io.*;
import java.util.*;
import org.camunda.bpm.engine.*;
import org.camunda.bpm.engine.task.Task;

public class Camunda7 {
  final ProcessEngine engine = ProcessEngineConfiguration.createStandaloneInMemProcessEngineConfiguration()
      .setHistory("none").buildProcessEngine();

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
    return new HashMap<>(engine.getRuntimeService().createProcessInstanceByKey(process)
        .setVariables(variables).executeWithVariablesInReturn().getVariables());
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
    engine.getFormService().submitTaskForm(task(instance, key), variables);
  }

  public Map<String, Object> form(String instance, String key) throws IOException {
    var forms = engine.getFormService();
    String task = task(instance, key);
    return Map.of("form", new String(forms.getDeployedTaskForm(task).readAllBytes(), "UTF-8"),
        "values", new HashMap<>(forms.getTaskFormVariables(task)));
  }

  List<Task> tasks(String instance) {
    return engine.getTaskService().createTaskQuery().processInstanceId(instance).list();
  }

  String task(String instance, String key) {
    return waiting.stream().filter(each -> each.getTaskDefinitionKey().equals(key)).findAny().get().getId();
  }
}
