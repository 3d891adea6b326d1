"""SpiffWorkflow, with the methods of the Java harnesses."""

from pathlib import Path

from SpiffWorkflow.bpmn import BpmnWorkflow
from SpiffWorkflow.bpmn.parser.BpmnParser import BpmnValidator
from SpiffWorkflow.camunda.parser import CamundaParser
from SpiffWorkflow.util.task import TaskState


class SpiffEngine:
    def deploy(self, folder):
        self.parser = CamundaParser(validator=BpmnValidator())
        self.parser.add_bpmn_file(str(Path(folder, "process.bpmn")))
        self.parser.add_dmn_files([str(path) for path in Path(folder).glob("*.dmn")])
        self.specs = {}

    def start(self, process, variables):
        if process not in self.specs:
            self.specs[process] = self.parser.get_spec(process), self.parser.get_subprocess_specs(process)
        workflow = BpmnWorkflow(*self.specs[process])
        workflow.get_next_task(state=TaskState.READY).data.update(variables)
        workflow.do_engine_steps()
        return workflow

    def run(self, process, variables):
        return self.start(process, variables).data

    def open(self, workflow):
        return {key: task.task_spec.bpmn_name for key, task in self._ready(workflow).items()}

    def over(self, workflow):
        return workflow.is_completed()

    def complete(self, workflow, key, variables):
        task = self._ready(workflow)[key]
        task.data.update(variables)
        task.run()
        workflow.do_engine_steps()

    def form(self, workflow, key):
        task = self._ready(workflow)[key]
        return {"fields": task.task_spec.form.fields, "values": task.data}

    def _ready(self, workflow):
        return {
            task.task_spec.bpmn_id: task for task in workflow.get_tasks(state=TaskState.READY, manual=True)
        }

    def close(self):
        self.specs = {}
