import type { AnswerOf, RequestOf, RouteName } from '../protocol/api.ts';

/** Fills the path's parameters, and leaves the rest of the input for the query or the body. */
function split(name: RouteName, input: object): { method: string; path: string; rest: Record<string, unknown> } {
  const [method, pattern] = name.split(' ') as [string, string];
  const rest: Record<string, unknown> = { ...input };
  const path = pattern.replace(/:(\w+)/g, (_, key: string) => {
    const value = encodeURIComponent(String(rest[key]));
    delete rest[key];
    return value;
  });
  return { method, path: `/api${path}`, rest };
}

export function addressOf<Name extends RouteName>(name: Name, input: RequestOf<Name>): string {
  const { path, rest } = split(name, input);
  const given = Object.entries(rest).filter(([, value]) => value !== undefined);
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given as [string, string][])}`;
}

/** Rejects with an error whose message is for the person. */
export async function api<Name extends RouteName>(
  name: Name,
  input: RequestOf<Name>,
  signal?: AbortSignal,
): Promise<AnswerOf<Name>> {
  const { method, path, rest } = split(name, input);
  const sent =
    method === 'GET' || method === 'DELETE'
      ? fetch(addressOf(name, input), { method, signal })
      : fetch(path, { method, signal, headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(rest) });
  const response = await sent.catch(() => {
    throw new Error('Whelk cannot be reached. Check that it is still running.');
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
