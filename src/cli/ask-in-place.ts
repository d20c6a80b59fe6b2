import { confirm, isCancel, select, text } from '@clack/prompts';
import { type Answer, type Question, type Reply, rowsToShow } from '../protocol/question.ts';
import { oneLine } from './terminal-text.ts';

const LABELS: Record<Answer, string> = {
  allow: 'Allow',
  run: 'Allow for this run',
  always: 'Always allow',
  preview: 'Preview the rest',
  deny: 'Deny',
};

type Prompting = { output: NodeJS.WriteStream; signal: AbortSignal };
type Field = { type?: string; title?: string; description?: string; enum?: string[] };

class Cancelled extends Error {}

async function given<Value>(prompt: Promise<Value>): Promise<Exclude<Value, symbol>> {
  const value = await prompt;
  if (isCancel(value)) throw new Cancelled();
  return value as Exclude<Value, symbol>;
}

/** "3, 7-9" as steps, or nothing if it names one that is not in the plan. */
function parseSteps(typed: string, steps: readonly number[]): number[] | undefined {
  const ranges = typed
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((part) => /^(\d+)(?:-(\d+))?$/.exec(part));
  const picked = ranges.map((range) =>
    steps.filter((step) => range && step >= Number(range[1]) && step <= Number(range[2] ?? range[1])),
  );
  return picked.every((some) => some.length > 0) ? picked.flat() : undefined;
}

async function askPlan(steps: number[], prompting: Prompting): Promise<Reply> {
  const options = [
    { value: 'all', label: 'Allow all of it' },
    { value: 'some', label: 'Leave out some steps' },
    { value: 'none', label: 'Deny' },
  ];
  const choice = await given(select({ message: 'Go ahead?', options, ...prompting }));
  if (choice !== 'some') return { answer: choice === 'all' ? 'allow' : 'deny' };
  const validate = (typed = ''): string | undefined =>
    parseSteps(typed, steps) ? undefined : 'Give steps of the plan, such as 3, 7-9.';
  const typed = await given(text({ message: 'Steps to leave out', placeholder: '3, 7-9', validate, ...prompting }));
  return { answer: 'allow', skip: parseSteps(typed ?? '', steps) };
}

async function askField(name: string, field: Field, prompting: Prompting): Promise<unknown> {
  const message = oneLine(field.title ?? field.description ?? name);
  if (field.type === 'boolean') return given(confirm({ message, ...prompting }));
  if (field.enum)
    return given(
      select({ message, options: field.enum.map((value) => ({ value, label: oneLine(value) })), ...prompting }),
    );
  const numeric = field.type === 'number' || field.type === 'integer';
  const validate = (typed = ''): string | undefined =>
    numeric && Number.isNaN(Number(typed)) ? 'Give a number.' : undefined;
  const typed = await given(text({ message, validate, ...prompting }));
  return typed ? (numeric ? Number(typed) : typed) : undefined;
}

async function askOptions(words: string[], prompting: Prompting): Promise<Reply> {
  const options = [...words, 'Something else', 'No answer'].map((label, value) => ({ value, label: oneLine(label) }));
  const choice = words.length > 0 ? await given(select({ message: 'Your answer', options, ...prompting })) : 0;
  if (choice > words.length) return { answer: 'deny' };
  return { answer: 'allow', text: words[choice] ?? (await given(text({ message: 'Your answer', ...prompting }))) };
}

async function askCard({ answers, form }: Question, prompting: Prompting): Promise<Reply> {
  const answer = await given(
    select({ message: 'Go ahead?', options: answers.map((value) => ({ value, label: LABELS[value] })), ...prompting }),
  );
  if (answer === 'deny')
    return { answer, reason: (await given(text({ message: 'Why not? (optional)', ...prompting }))) || undefined };
  if (!form) return { answer };
  const values: [string, unknown][] = [];
  for (const [name, field] of Object.entries((form.properties ?? {}) as Record<string, Field>))
    values.push([name, await askField(name, field, prompting)]);
  return { answer, values: Object.fromEntries(values) };
}

/** Asks the person at the terminal. Gives nothing if they press Ctrl-C, or if `closed` is aborted. */
export async function askInPlace(question: Question, closed: AbortSignal): Promise<Reply | undefined> {
  const prompting = { output: process.stderr, signal: closed };
  try {
    if (question.rows)
      return await askPlan(
        rowsToShow(question.rows).map(({ step }) => step),
        prompting,
      );
    return await (question.options ? askOptions(question.options, prompting) : askCard(question, prompting));
  } catch (error) {
    if (error instanceof Cancelled) return undefined;
    throw error;
  }
}
