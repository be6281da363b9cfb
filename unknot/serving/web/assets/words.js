// The words of the student's views, from the gettext catalogues of the domain "page".
const PLURALS = ["zero", "one", "two", "few", "many", "other"]; // in the order of gettext's forms

let catalogue = { language: "en", machine: false, messages: {} };

export const language = () => catalogue.language;
export const isMachineTranslation = () => catalogue.machine;

export function speak(given) {
  catalogue = given;
  document.documentElement.lang = given.language;
}

const find = (english) => (Object.hasOwn(catalogue.messages, english) ? catalogue.messages[english] : undefined);

/** A value may be an element, and then so is the result. */
function fill(template, values) {
  const parts = template.split(/\{(\w+)\}/).map((part, at) => (at % 2 ? values[part] ?? `{${part}}` : part));
  return parts.some((part) => typeof part === "object") ? parts : parts.join("");
}

/** Give it a literal, in double quotes, so that the text is found for the catalogues. */
export const t = (english, values = {}) => fill(find(english) ?? english, values);

/** `{n}` stands for the number. */
export function tn(one, many, n, values = {}) {
  const [forms, rules] = [find(one), new Intl.PluralRules(language())];
  const form = PLURALS.filter((each) => rules.resolvedOptions().pluralCategories.includes(each)).indexOf(rules.select(n));
  const template = forms ? forms[Math.min(form, forms.length - 1)] : n === 1 ? one : many;
  return fill(template, { n: n.toLocaleString(language()), ...values });
}
