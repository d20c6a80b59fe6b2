const FORMULA = /^'*[=+\-@\t\r]/;
/** Amounts and telephone numbers hold nothing to work out, and an apostrophe would spoil them for other programs. */
const AMOUNT = /^(-|[+-]\p{Sc}?\d[\d.,'\p{Zs}]*[\p{Sc}%]?)$/u;
const TELEPHONE = /^\+\d+ [\d(][\d ()./-]*$/;

/** An apostrophe in front keeps a spreadsheet from running text as a formula. */
export const defused = (text: string): string =>
  FORMULA.test(text) && !AMOUNT.test(text) && !TELEPHONE.test(text) ? `'${text}` : text;

export const restored = (text: string): string => (text.startsWith("'") && FORMULA.test(text) ? text.slice(1) : text);
