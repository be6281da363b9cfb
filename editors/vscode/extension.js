// Starts `unknot lsp` for Python files, and asks for a function's name, which the protocol cannot.
const { commands, window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function extractAs() {
  const editor = window.activeTextEditor;
  const name = editor && (await window.showInputBox({ prompt: "The new function's name" }));
  if (name) {
    const uri = editor.document.uri.toString();
    await commands.executeCommand("unknot.extract", uri, editor.selection.active.line, name);
  }
}

exports.activate = (context) => {
  const [command, ...args] = workspace.getConfiguration("unknot").get("command");
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "python" }));
  client = new LanguageClient("unknot", "Unknot", { command, args }, { documentSelector });
  context.subscriptions.push(commands.registerCommand("unknot.extractAs", extractAs));
  return client.start();
};

exports.deactivate = () => client?.stop();
