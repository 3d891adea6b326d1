// Opens each file in bpmn-js, dmn-js or form-js, and prints the warnings. With PICTURES set, it saves BPMN as SVG.
import { readFileSync, writeFileSync } from "node:fs";
import { launch } from "./browser.mjs";

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
await page.setContent('<div id="canvas" style="height: 780px"></div>');
for (const path of ["bpmn-js/dist/bpmn-viewer.production.min.js", "dmn-js/dist/dmn-viewer.production.min.js", "@bpmn-io/form-js/dist/form-viewer.umd.js"]) {
  await page.addScriptTag({ path: `node_modules/${path}` });
}

async function open([kind, text]) {
  const container = document.getElementById("canvas");
  const viewer = new { bpmn: BpmnJS, dmn: DmnJS, form: FormViewer.Form }[kind]({ container });
  try {
    const { warnings } = kind === "form" ? await viewer.importSchema(JSON.parse(text)) : await viewer.importXML(text);
    // The import opened one view, and opening it again would count its shapes twice.
    const views = kind === "dmn" ? viewer.getViews().filter((view) => view !== viewer.getActiveView()) : [];
    for (const view of views) warnings.push(...(await viewer.open(view)).warnings);
    const picture = kind === "bpmn" ? (await viewer.saveSVG()).svg : null;
    return { warnings: warnings.map((each) => each.message), picture, text: container.innerText };
  } catch (failure) {
    return { warnings: [failure.message] };
  } finally {
    viewer.destroy();
  }
}

const found = {};
for (const file of process.argv.slice(2)) {
  const { picture, ...rest } = await page.evaluate(open, [file.split(".").pop(), readFileSync(file, "utf8")]);
  found[file] = rest;
  if (picture && process.env.PICTURES) writeFileSync(`${file}.svg`, picture);
}
console.log(JSON.stringify(found));
await browser.close();
