/**
 * A failure that Whelk expects, in words for the person or the model. `callTool` and the doors
 * turn it into a value or one message. Any other error is a bug.
 */
export class Problem extends Error {
  override name = 'Problem';
}

/** Wrong arguments, settings or script syntax: nothing was started. */
export class UsageProblem extends Problem {}

/** A changing call failed in a way that leaves open whether it took effect, such as a send that lost its connection. */
export class UnknownOutcome extends Problem {}

/** The person or the gate said no. */
export class Declined extends Problem {
  override name = 'Declined';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}
