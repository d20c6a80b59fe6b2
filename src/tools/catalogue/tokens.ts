/** About how many tokens a text takes. Shipping a tokenizer for this would cost megabytes; the tests check budgets with a real one. */
export function roughTokens(text: string): number {
  return text.match(/[A-Z]?[a-z]{1,10}|[A-Z]{1,3}|\d{1,3}|[!-/:-@[-^`{-~]{1,3}|[^\s\w]/g)?.length ?? 0;
}
