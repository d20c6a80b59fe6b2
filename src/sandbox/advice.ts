const NO_MODULES =
  'A script has no modules. For files use tools.Read, tools.Write, tools.LS, tools.Move and the other file tools; for the web, tools.WebFetch; for programs, tools.Bash.';

const SHELL =
  /^\s*(?:#!.*sh\b|\$ |\.\/|for \w+ in .*\bdo\b|(?:ls|cd|cat|echo|grep|rg|find|mkdir|rm|mv|cp|pwd|git|npm|npx|node|python3?|pip|curl|wget|sed|awk|head|tail|wc|sort|touch|chmod|tar|unzip|du|df|sudo|bash|sh|set|make)(?:\s+[^\s=(]|\s*$))/;

const USE_BASH =
  'This looks like a shell command, and a script is JavaScript. Run a command with: await tools.Bash({ command: "…" })';

/** What to write instead, for a script that does not compile. `line` is the text of the line at fault. */
export function adviceFor(line: string, source: string): string[] {
  if (/(?:^|;)\s*import\b/.test(line)) return [NO_MODULES];
  if (/\benum\s+\w/.test(line)) {
    return [
      "Types are only removed, and an enum is more than a type. Use a plain object, or a union such as 'a' | 'b'.",
    ];
  }
  if (/^\s*export\b/.test(line) && !/\bexport\s+default\b/.test(line)) {
    return ['A script exports nothing: remove `export`, and `return` the result.'];
  }
  return SHELL.test(source) ? [USE_BASH] : [];
}

/** What to use in place of a global that a script does not have. */
export function adviceForMissing(name: string): string | undefined {
  if (['require', 'import', 'process', 'fs', 'path', 'module', 'Deno', 'Bun', '__dirname'].includes(name))
    return NO_MODULES;
  if (['fetch', 'XMLHttpRequest', 'WebSocket'].includes(name))
    return 'A script has no network. Use tools.WebFetch({ url }).';
  if (name === 'Buffer') return 'Use TextEncoder, TextDecoder, Uint8Array, atob and btoa.';
  if (['DOMParser', 'document'].includes(name)) return 'To pick from a page, use tools.WebFetch({ url, select }).';
  return /^(LS$|[A-Z][a-z])|\w__\w/.test(name) ? `If it is a tool, write: await tools.${name}({ … })` : undefined;
}

/** For V8's complaint at a tool's answer that was used while it was still a promise. */
export function adviceForUnawaited(message: string): string | undefined {
  const name = /^tools\.(\w+)(?:\(\.\.\.\)\S* is not a function| is not a function or its return value)/.exec(
    message,
  )?.[1];
  return name && `A tool gives a promise, so write (await tools.${name}({ … })).`;
}

/** Catches shell text before it is compiled, since `ls -la` is a valid subtraction. */
export function shellAdvice(source: string): string | undefined {
  return SHELL.test(source) && !/[(=]/.test(source) ? USE_BASH : undefined;
}
