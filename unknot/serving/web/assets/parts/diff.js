// Two versions side by side, or on a phone one above the other. Signs and words tell each change.
import { diffArrays, useMemo, useState } from "../vendor/libraries.js";
import { html } from "./basics.js";
import { Line, linesOf } from "./syntax.js";
import { t, tn } from "../words.js";

const CONTEXT = 3; // unchanged lines kept on show beside a change
const MOST_WORDS = 600; // in a block that is compared word by word

/** Runs of lines that are the same or that differ: {same, before, after}. */
function blocksOf(before, after) {
  const texts = (lines) => lines.map((line) => line.text);
  const [left, right, blocks] = [[...before], [...after], []];
  for (const { added, removed, count: size } of diffArrays(texts(before), texts(after))) {
    const same = !added && !removed;
    if (blocks.at(-1)?.same !== same) blocks.push({ same, before: [], after: [] });
    if (!added) blocks.at(-1).before.push(...left.splice(0, size));
    if (!removed) blocks.at(-1).after.push(...right.splice(0, size));
  }
  blocks.filter((block) => !block.same).forEach(stressChangedWords);
  return blocks;
}

/** Only where most words stay: in a block that is written anew, it would be noise. */
function stressChangedWords(block) {
  const [before, after] = [block.before, block.after].map((lines) =>
    lines.flatMap((line) => {
      line.pieces = line.pieces.flatMap(([text, classes]) => text.match(/\w+|\s+|[=!<>*/+-]+|./gu)?.map((word) => [word, classes]) ?? []);
      return line.pieces.filter(([word]) => word.trim());
    }),
  );
  const total = before.length + after.length;
  if (total > MOST_WORDS) return;
  const changed = diffArrays(before, after, { comparator: (a, b) => a[0] === b[0] })
    .filter((run) => run.added || run.removed)
    .flatMap((run) => run.value);
  if (changed.length < 0.4 * total) changed.forEach((piece) => (piece[1] += " stressed"));
}

function Side({ block, side, tags, from, to }) {
  const kind = block.same ? undefined : { before: "removed", after: "added" }[side];
  return html`<div class="side ${side}">
    ${block[side].slice(from, to).map((line) => html`<${Line} line=${line} kind=${kind} tags=${tags?.(side, line.number)} />`)}
  </div>`;
}

const Block = (part) => html`<div class="block ${part.block.same ? "same" : "changed"}">
  <${Side} side="before" ...${part} /><${Side} side="after" ...${part} />
</div>`;

function Unchanged({ block, tags, first, last }) {
  const [open, setOpen] = useState(false);
  const [from, to] = [first ? 0 : CONTEXT, block.before.length - (last ? 0 : CONTEXT)];
  const tagged = ["before", "after"].some((side) => block[side].some((line) => tags?.(side, line.number).length));
  if (open || tagged || to - from < 3) return html`<${Block} block=${block} tags=${tags} />`;
  return html`<${Block} block=${block} to=${from} />
    <button type="button" class="fold" onClick=${() => setOpen(true)}>${tn("Show {n} unchanged line", "Show {n} unchanged lines", to - from)}</button>
    <${Block} block=${block} from=${to} />`;
}

/** `tags(side, line number)` gives the labels to put on a line. */
export function Diff({ before, after, language, titles = [t("Before"), t("After")], starts = [1, 1], tags }) {
  const blocks = useMemo(
    () => blocksOf(linesOf(before, language, starts[0]), linesOf(after, language, starts[1])),
    [before, after, language],
  );
  return html`<div class="code diff" role="group" aria-label=${t("Changes")} key=${before + after}>
    ${titles && html`<div class="block titles"><div>− ${titles[0]}</div><div>+ ${titles[1]}</div></div>`}
    ${blocks.map((block, at) => block.same
      ? html`<${Unchanged} block=${block} tags=${tags} first=${at === 0} last=${at === blocks.length - 1} />`
      : html`<${Block} block=${block} tags=${tags} />`)}
  </div>`;
}

/** A unified diff, drawn the same way. */
export function Patch({ diff }) {
  return diff.split(/^(?=@@ -)/m).slice(1).map((hunk) => {
    const [head, ...rows] = hunk.split("\n");
    const without = (sign) => rows.filter((row) => row && row[0] !== sign).map((row) => row.slice(1)).join("\n");
    const starts = head.match(/-(\d+)\S* \+(\d+)/).slice(1).map(Number);
    return html`<${Diff} before=${without("+")} after=${without("-")} starts=${starts} titles=${null} />`;
  });
}
