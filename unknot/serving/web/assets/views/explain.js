// Compares two versions: which changes are refactorings, and which change behaviour.
import { call } from "../api.js";
import { Arrival, Choice, count, html, Problem, useAction } from "../parts/basics.js";
import { Diff } from "../parts/diff.js";
import { Editor } from "../parts/editor.js";
import { FileButton, readText } from "../parts/files.js";
import { withCode } from "../parts/markdown.js";
import { useEffect, useState } from "../vendor/libraries.js";

const SIDES = ["before", "after"];
const LANGUAGES = [["python", "Python"], ["cpp", "C++"]];
const CPP = /\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$/i;
const MOST_BYTES = 1024 * 1024;

const languageOf = (name) => (CPP.test(name) ? "cpp" : "python");
const isFolder = (version) => typeof version !== "string";

async function readFolder(files) {
  const named = files.map((file) => [file.webkitRelativePath.replace(/^[^/]*\//, ""), file]);
  const programs = named.filter(([name]) => !/(^|\/)\./.test(name) && (CPP.test(name) || /\.py$/i.test(name)));
  if (!programs.length) throw new Error("That folder holds no Python or C++ files.");
  return Object.fromEntries(await Promise.all(programs.map(async ([name, file]) => [name, await readText(file, MOST_BYTES)])));
}

function Version({ title, version, set, language, setLanguage, action, onSubmit }) {
  const openFile = ([file]) => action.run(async () => {
    set(await readText(file, MOST_BYTES));
    setLanguage(languageOf(file.name));
  })();
  const openFolder = (files) => action.run(async () => set(await readFolder(files)))();
  return html`<div class="card stack tight">
    <h2>${title}</h2>
    ${isFolder(version)
      ? html`<p class="empty">A folder of ${count(Object.keys(version).length, "file")}.${" "}
          <button type="button" class="plain" onClick=${() => set("")}>Clear</button></p>`
      : html`<${Editor} label=${title} value=${version} set=${set} language=${language} onSubmit=${onSubmit} />`}
    <div class="row">
      <${FileButton} label="Open a file…" take=${openFile} />
      <${FileButton} label="Open a folder…" webkitdirectory take=${openFolder} />
    </div>
  </div>`;
}

const Findings = ({ title, findings, chosen, choose }) => html`<div class="stack tight">
  <h3>${title}</h3>
  ${!findings.length && html`<p class="quiet">None.</p>`}
  ${findings.map((finding) => html`<button type="button" class="finding" aria-pressed=${finding.text === chosen}
      onClick=${() => choose(finding.text === chosen ? null : finding.text)}>
    <span class="tag ${finding.tone}">${finding.text}</span>
    <span><strong>${finding.type}</strong> ${withCode(finding.description)}</span>
  </button>`)}
</div>`;

function Explanation({ found, files }) {
  const [chosen, choose] = useState(null);
  useEffect(() => void document.querySelector(".line.chosen")?.scrollIntoView({ block: "nearest" }), [chosen]);
  const labelled = (findings, letter, tone) =>
    findings.map((finding, at) => ({ ...finding, tone, text: letter + (at + 1), title: finding.type, chosen: letter + (at + 1) === chosen }));
  const refactorings = labelled(found.refactorings, "R", "named");
  const changes = labelled(found.behavior_changes, "B", "warn");
  // A finding labels the first line of each of its places; once chosen, all their lines.
  const tagsIn = (file) => (side, line) =>
    [...refactorings, ...changes].filter((finding) => finding[side].some((place) =>
      place.file === file && place.start <= line && line <= (finding.chosen ? place.end : place.start)));
  const names = [...new Set(SIDES.flatMap((side) => Object.keys(files[side])))].sort();
  return html`<div class="card stack">
      <h2>${count(refactorings.length, "refactoring")}, ${count(changes.length, "behaviour change")}</h2>
      ${found.skipped.map(({ file, reason }) => html`<p class="notice">${file} was skipped: ${reason}</p>`)}
      <div class="columns">
        <${Findings} title="Refactorings" findings=${refactorings} chosen=${chosen} choose=${choose} />
        <${Findings} title="Behaviour changes" findings=${changes} chosen=${chosen} choose=${choose} />
      </div>
      ${names.filter((name) => files.before[name] !== files.after[name]).map((name) => html`
        <${Diff} before=${files.before[name] ?? ""} after=${files.after[name] ?? ""} language=${languageOf(name)}
          titles=${names.length > 1 ? [`${name}, before`, `${name}, after`] : undefined} tags=${tagsIn(name)} />`)}
    </div>`;
}

export function Explain() {
  const [versions, setVersions] = useState({ before: "", after: "" });
  const [language, setLanguage] = useState("python");
  const action = useAction();
  const compare = action.run(async () => {
    const folders = SIDES.filter((side) => isFolder(versions[side])).length;
    if (folders === 1) throw new Error("Compare a folder with a folder, or a file with a file.");
    const name = language === "cpp" ? "program.cpp" : "program.py";
    const files = folders ? versions : { before: { [name]: versions.before }, after: { [name]: versions.after } };
    return { files, found: await call("POST", "v1/explain", folders ? versions : { ...versions, language }) };
  });
  const version = (side, title) => html`<${Version} title=${title} version=${versions[side]} action=${action} onSubmit=${compare}
    set=${(value) => setVersions((old) => ({ ...old, [side]: value }))} language=${language} setLanguage=${setLanguage} />`;
  return html`<div><h1>Compare two versions</h1>
      <p class="quiet">Names each refactoring, and each change that is more than that. Nothing is run.</p>
    </div>
    <form class="stack" onSubmit=${compare}>
      <div class="columns">${version("before", "Before")}${version("after", "After")}</div>
      <${Problem} error=${action.error} />
      <div class="row inline">
        <button class="primary" aria-busy=${action.busy}>Compare</button>
        <${Choice} label="Language" options=${LANGUAGES} value=${language} set=${setLanguage} />
      </div>
    </form>
    ${action.value && html`<${Arrival} label="The comparison"><${Explanation} ...${action.value} /><//>`}`;
}
