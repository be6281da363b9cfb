// The code editor: CodeMirror.
import * as lib from "../vendor/libraries.js";
import { html } from "./basics.js";
import { LANGUAGES, plain } from "./syntax.js";
import { t } from "../words.js";

const { EditorView, useId, useLayoutEffect, useRef } = lib;

const key = (name) => html`<kbd>${name}</kbd>`;

/** `set` is called for the user's edits only, so an opened file stays byte for byte until then. */
export function Editor({ label, value, set, language = "python", placeholder = "", onSubmit }) {
  const [parent, view, latest] = [useRef(), useRef(), useRef()];
  const hint = useId();
  latest.current = { value, set, onSubmit };

  useLayoutEffect(() => {
    const submit = () => (latest.current.onSubmit?.(), true);
    const edited = ({ docChanged, state }) =>
      docChanged && String(state.doc) !== plain(latest.current.value) && latest.current.set(String(state.doc));
    view.current = new EditorView({
      parent: parent.current,
      doc: plain(value),
      extensions: [
        LANGUAGES[language],
        lib.syntaxHighlighting(lib.classHighlighter),
        lib.lineNumbers(),
        lib.highlightActiveLine(),
        lib.highlightSpecialChars(),
        lib.bracketMatching(),
        lib.indentOnInput(),
        lib.indentUnit.of("    "),
        lib.history(),
        lib.placeholder(placeholder),
        lib.keymap.of([{ key: "Mod-Enter", run: submit }, lib.indentWithTab, ...lib.defaultKeymap, ...lib.historyKeymap]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label, "aria-describedby": hint, tabindex: "0" }),
        EditorView.updateListener.of(edited),
      ],
    });
    return () => view.current.destroy();
  }, [language]);

  useLayoutEffect(() => {
    const { doc } = view.current.state;
    if (String(doc) !== plain(value)) view.current.dispatch({ changes: { from: 0, to: doc.length, insert: plain(value) } });
  }, [value]);

  return html`<div class="editor">
    <div class="code" ref=${parent}></div>
    <small id=${hint} class="keys">
      ${t("{tab} indents. {esc} then {tab} leaves the editor.", { tab: key("Tab"), esc: key("Esc") })}${" "}
      ${onSubmit && t("{ctrl}+{enter} sends.", { ctrl: key("Ctrl"), enter: key("Enter") })}
    </small>
  </div>`;
}
