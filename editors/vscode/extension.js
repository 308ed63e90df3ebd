// Starts `reglue lsp` for the languages that this extension declares.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @param {import("vscode").ExtensionContext} context */
exports.activate = async (context) => {
  const [command, ...args] = workspace.getConfiguration("reglue").get("command", ["reglue", "lsp"]);
  const files = workspace.createFileSystemWatcher("**/*.{rules,slco,slcotxt,mcf,aut,exp}");
  const documentSelector = ["reglue-rules", "slco", "mcf"].flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ language, scheme })),
  );
  const client = new LanguageClient("reglue", { command, args }, { documentSelector, synchronize: { fileEvents: files } });
  context.subscriptions.push(files, client);
  await client.start();
};
