import { confirm, select, text } from '@clack/prompts';
import { ANSWER_WORDS } from '../../protocol/answer-words.ts';
import { type PlanRow, parseSteps, type Question, type Reply } from '../../protocol/question.ts';
import { Stopped } from '../door.ts';
import { given } from '../prompts.ts';
import { oneLine } from '../terminal-text.ts';

type Prompting = { output: NodeJS.WriteStream; signal: AbortSignal };
type Field = { type?: string; title?: string; description?: string; enum?: string[] };

async function askPlan(rows: readonly PlanRow[], prompting: Prompting): Promise<Reply> {
  const options = [
    { value: 'all', label: 'Allow all of it' },
    { value: 'some', label: 'Leave out some steps' },
    { value: 'none', label: 'Deny' },
  ];
  const choice = await given(select({ message: 'Go ahead?', options, ...prompting }));
  if (choice !== 'some') return { answer: choice === 'all' ? 'allow' : 'deny' };
  const validate = (typed = ''): string | undefined =>
    parseSteps(typed, rows) ? undefined : 'Give steps of the plan, such as 3, 7-9.';
  const typed = await given(text({ message: 'Steps to leave out', placeholder: '3, 7-9', validate, ...prompting }));
  return { answer: 'allow', skip: parseSteps(typed ?? '', rows) };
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
    select({
      message: 'Go ahead?',
      options: answers.map((value) => ({ value, label: ANSWER_WORDS[value] })),
      ...prompting,
    }),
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
    if (question.rows) return await askPlan(question.rows, prompting);
    return await (question.options ? askOptions(question.options, prompting) : askCard(question, prompting));
  } catch (error) {
    if (error instanceof Stopped) return undefined;
    throw error;
  }
}
