// Compares two versions: which changes are refactorings, and which change behaviour.
import { call, get, path, submit, useJob } from "../api.js";
import { useDraft } from "../drafts.js";
import { launched } from "../launched.js";
import { Arrival, Choice, html, Problem, useAction, useLoad } from "../parts/basics.js";
import { Diff } from "../parts/diff.js";
import { Editor } from "../parts/editor.js";
import { FileButton, readText } from "../parts/files.js";
import { withCode } from "../parts/markdown.js";
import { Progress } from "../parts/progress.js";
import { findingOf, Verification } from "../parts/verification.js";
import { useEffect, useState } from "../vendor/libraries.js";
import { t, tn } from "../words.js";

const SIDES = ["before", "after"];
const LANGUAGES = [["python", "Python"], ["cpp", "C++"]];
const CPP = /\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$/i;
const MIB = 1024 * 1024;
const [MOST_FILES, MOST_BYTES] = [200, 2 * MIB]; // the server's limits on a request
const NOT_OWN = /(^|\/)(\.[^/]*$|(\.[^/]*|venv|site-packages|dist-packages|node_modules|__pycache__)\/)/;
const ENVIRONMENT = /^(.+\/)(pyvenv\.cfg|conda-meta\/history)$/;

const languageOf = (name) => (CPP.test(name) ? "cpp" : "python");

/** Without hidden files, virtual environments and installed packages. */
async function readFolder(files) {
  const named = files.map((file) => [file.webkitRelativePath.replace(/^[^/]*\//, ""), file]);
  const environments = named.flatMap(([name]) => name.match(ENVIRONMENT)?.[1] ?? []);
  const isOwn = (name) => !NOT_OWN.test(name) && !environments.some((folder) => name.startsWith(folder));
  const programs = named.filter(([name]) => (CPP.test(name) || /\.py$/i.test(name)) && isOwn(name));
  if (!programs.length) throw new Error(t("That folder holds no Python or C++ files of its own."));
  return Object.fromEntries(await Promise.all(programs.map(async ([name, file]) => [name, await readText(file, MIB)])));
}

/** Of folders that are too large to send whole, only the files that differ. */
function withinLimits(folders) {
  const fits = (files) => SIDES.every((side) => Object.keys(files[side]).length <= MOST_FILES) && new Blob([JSON.stringify(files)]).size <= MOST_BYTES;
  if (fits(folders)) return folders;
  const differs = ([name]) => folders.before[name] !== folders.after[name];
  const changed = Object.fromEntries(SIDES.map((side) => [side, Object.fromEntries(Object.entries(folders[side]).filter(differs))]));
  if (fits(changed)) return changed;
  throw new Error(t("The folders differ in more than {n} files or {size} MiB. Compare a smaller folder.", { n: MOST_FILES, size: MOST_BYTES / MIB }));
}

/** A side's typed text stays while a folder is open in its place. */
function useVersion(side) {
  const [text, setText] = useDraft(["compare", side, "text"], "");
  const [folder, setFolder] = useDraft(["compare", side, "folder"], null);
  return { text, setText, folder, setFolder };
}

function Version({ title, version: { text, setText, folder, setFolder }, language, setLanguage, action, onSubmit }) {
  const openFile = ([file]) => action.run(async () => {
    setText(await readText(file, MIB));
    setFolder(null);
    setLanguage(languageOf(file.name));
  })();
  const openFolder = (files) => action.run(async () => setFolder(await readFolder(files)))();
  return html`<div class="card stack tight">
    <h2>${title}</h2>
    ${folder
      ? html`<p class="empty">${tn("A folder of {n} file.", "A folder of {n} files.", Object.keys(folder).length)}${" "}
          <button type="button" class="plain" onClick=${() => setFolder(null)}>${t("Clear")}</button></p>`
      : html`<${Editor} label=${title} value=${text} set=${setText} language=${language} onSubmit=${onSubmit} />`}
    <div class="row">
      <${FileButton} label=${t("Open a file…")} take=${openFile} />
      <${FileButton} label=${t("Open a folder…")} webkitdirectory take=${openFolder} />
    </div>
  </div>`;
}

const Findings = ({ title, findings, chosen, choose }) => html`<div class="stack tight">
  <h3>${title}</h3>
  ${!findings.length && html`<p class="quiet">${t("None.")}</p>`}
  ${findings.map((finding) => html`<button type="button" class="finding" aria-pressed=${finding.text === chosen}
      onClick=${() => choose(finding.text === chosen ? null : finding.text)}>
    <span class="tag ${finding.tone}">${finding.text}</span>
    <span lang="en"><strong>${finding.type}</strong> ${withCode(finding.description)}</span>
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
      <h2>${tn("{n} refactoring", "{n} refactorings", refactorings.length)}, ${tn("{n} behaviour change", "{n} behaviour changes", changes.length)}</h2>
      ${found.skipped.map(({ file, reason }) => html`<p class="notice">${t("{file} was skipped: {reason}", { file, reason })}</p>`)}
      <div class="columns">
        <${Findings} title=${t("Refactorings")} findings=${refactorings} chosen=${chosen} choose=${choose} />
        <${Findings} title=${t("Behaviour changes")} findings=${changes} chosen=${chosen} choose=${choose} />
      </div>
      ${names.filter((name) => files.before[name] !== files.after[name]).map((name) => html`
        <${Diff} before=${files.before[name] ?? ""} after=${files.after[name] ?? ""} language=${languageOf(name)}
          titles=${names.length > 1 ? [t("{file}, before", { file: name }), t("{file}, after", { file: name })] : undefined} tags=${tagsIn(name)} />`)}
    </div>`;
}

/** Both versions, run on the assignment's tests and on generated inputs. */
function Run({ id, refusal }) {
  const { job, request, offline, error } = useJob(id);
  if (!job?.result) return html`<${Progress} job=${job} offline=${offline} error=${refusal ?? error} />`;
  const [tone, finding] = findingOf(job.result);
  return html`<section class="card stack" aria-label=${t("Running both versions")}>
    <h2 class="notice ${tone}" aria-live="polite">${finding}</h2>
    <${Verification} found=${job.result} codes=${request} titles=${{ before: t("Before"), after: t("After") }} />
  </section>`;
}

export function Explain({ course, route }) {
  const listed = useLoad(() => (course ? get(path`v1/courses/${course}/assignments`) : []), []);
  const assignments = listed.value?.filter((each) => !each.problem).map((each) => [each.name, each.title || each.name]) ?? [];
  const [chosen, choose] = useDraft(["compare", "assignment", course], route.assignment ?? launched()?.assignment ?? "");
  const assignment = assignments.some(([name]) => name === chosen) ? chosen : "";
  const [before, after] = SIDES.map(useVersion);
  const [language, setLanguage] = useDraft(["compare", "language"], "python");
  const action = useAction();
  const canRun = language === "python" && !before.folder && !after.folder && assignments.length > 0;
  const compare = action.run(async () => {
    if (Boolean(before.folder) !== Boolean(after.folder)) throw new Error(t("Compare a folder with a folder, or a file with a file."));
    if (before.folder) {
      const files = withinLimits({ before: before.folder, after: after.folder });
      return { files, found: await call("POST", "v1/explain", files) };
    }
    const name = language === "cpp" ? "program.cpp" : "program.py";
    const found = await call("POST", "v1/explain", { before: before.text, after: after.text, language });
    const request = { kind: "verify", before: before.text, after: after.text, course, assignment };
    const run = canRun && assignment && (await submit(request).then(({ id }) => ({ id }), (refusal) => ({ refusal })));
    return { files: { before: { [name]: before.text }, after: { [name]: after.text } }, found, run };
  });
  const version = (side, title) => html`<${Version} title=${title} version=${side} action=${action} onSubmit=${compare}
    language=${language} setLanguage=${setLanguage} />`;
  return html`<div><h1>${t("Compare two versions")}</h1>
      <p class="quiet">${t("Names each refactoring, and each change that is more than that. If you name the assignment, both versions are also run.")}</p>
    </div>
    <form class="stack" onSubmit=${compare}>
      <div class="columns">${version(before, t("Before"))}${version(after, t("After"))}</div>
      <${Problem} error=${action.error} />
      <div class="row inline">
        <button class="primary" aria-busy=${action.busy}>${t("Compare")}</button>
        <${Choice} label=${t("Language")} options=${LANGUAGES} value=${language} set=${setLanguage} />
        ${canRun && html`<${Choice} label=${t("Assignment")} options=${[["", t("None: run nothing")], ...assignments]} value=${assignment} set=${choose} />`}
      </div>
    </form>
    ${action.value && html`<${Arrival} label=${t("The comparison")}>
      ${action.value.run && html`<${Run} ...${action.value.run} />`}
      <${Explanation} ...${action.value} />
    <//>`}`;
}
