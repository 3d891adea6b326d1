// Prints bpmnlint's findings for each BPMN file, by the rules of the target that its folder is named after.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname } from "node:path";
import { BpmnModdle } from "bpmn-moddle";

const require = createRequire(import.meta.url);
const { Linter } = require("bpmnlint");
const NodeResolver = require("bpmnlint/lib/resolver/node-resolver");
const modeler = require("modeler-moddle/resources/modeler.json");
const camunda = require("camunda-bpmn-moddle/resources/camunda.json");
const zeebe = require("zeebe-bpmn-moddle/resources/zeebe.json");
const targets = {
  camunda7: [{ camunda, modeler }, ["plugin:camunda-compat/camunda-platform-7-24"]],
  camunda8: [{ zeebe, modeler }, ["plugin:camunda-compat/camunda-cloud-8-6"]],
};

const findings = {};
for (const file of process.argv.slice(2)) {
  const [extensions, rules] = targets[basename(dirname(file))] ?? [{}, []];
  const { rootElement, warnings } = await new BpmnModdle(extensions).fromXML(readFileSync(file, "utf8"));
  const config = { extends: ["bpmnlint:recommended", ...rules] };
  const reports = await new Linter({ config, resolver: new NodeResolver({ require }) }).lint(rootElement);
  findings[file] = [
    ...warnings.map(({ message }) => ({ category: "error", message })),
    ...Object.entries(reports).flatMap(([rule, found]) => found.map(({ category, id, message }) => ({ category, rule, id, message }))),
  ];
}
console.log(JSON.stringify(findings));
