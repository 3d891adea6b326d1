const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

exports.activate = (context) => {
  const command = workspace.getConfiguration("caseloom").get("command");
  const client = new LanguageClient("caseloom", "Caseloom", { command, args: ["lsp"] }, { documentSelector: ["loom"] });
  context.subscriptions.push(client);
  return client.start();
};
