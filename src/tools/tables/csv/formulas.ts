const FORMULA = /^'*[=+\-@\t\r]/;
const HARMLESS = /^-(\d+([.,]\d+)?)?$/;

/** An apostrophe in front keeps a spreadsheet from running text as a formula. */
export const defused = (text: string): string => (FORMULA.test(text) && !HARMLESS.test(text) ? `'${text}` : text);

export const restored = (text: string): string => (text.startsWith("'") && FORMULA.test(text) ? text.slice(1) : text);
