// All that the page takes from other people's code. What is not named here is left out.
export { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
export { cppLanguage } from "@codemirror/lang-cpp";
export { pythonLanguage } from "@codemirror/lang-python";
export { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
export { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
export { classHighlighter, highlightCode } from "@lezer/highlight";
export { diffArrays } from "diff";
export { default as htm } from "htm";
export { Lexer } from "marked";
export { h, render } from "preact";
export { useEffect, useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
