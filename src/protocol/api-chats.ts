import * as z from 'zod';
import { Done, Id, route } from './api-route.ts';
import { MODES } from './effect.ts';
import { Run, Usage } from './events.ts';
import { Reply } from './question.ts';
import { ScriptHeader } from './script.ts';
import { ReplayStep } from './views/replay.ts';
import { Trail } from './views/story.ts';

const Title = z.string().trim().min(1, 'Give it a name').max(200);

export const ChatChoices = z.strictObject({
  mode: z.enum(MODES),
  folders: z.array(z.string().min(1)).min(1).max(20),
  model: z.string().optional(),
});
export type ChatChoices = z.infer<typeof ChatChoices>;

export const ChatLine = z.object({
  chat: z.string(),
  title: z.string(),
  updated: z.string(),
  status: z.enum(['idle', 'working', 'waiting']),
});
export type ChatLine = z.infer<typeof ChatLine>;

export const Started = z.object({ chat: z.string() });

const Spending = z.object({ steps: z.number().optional(), usage: Usage.optional() });

export const chatRoutes = {
  'GET /events': route(
    'Server-sent events. `events` holds a list of the events of `chat` past `after` or Last-Event-ID, without ' +
      '`script.call` and with the pieces of a reply joined; `ready` follows those that were stored; `changed` says that a list or a setting has changed; ' +
      '`gone` says that there is no such chat.',
    { chat: Id.optional(), after: z.coerce.number().int().nonnegative().optional() },
    'text/event-stream',
  ),
  'GET /chats': route(
    'The chats, the latest first.',
    { search: z.string().optional(), limit: z.coerce.number().int().min(1).max(10_000).default(100) },
    z.array(ChatLine),
  ),
  'POST /chats': route(
    'Starts a chat with its first message.',
    { ...ChatChoices.shape, text: z.string().trim().min(1) },
    Started,
  ),
  'PATCH /chats/:chat': route(
    "Changes a chat's name, mode, work folders or model.",
    { chat: Id, title: Title.optional(), ...ChatChoices.partial().shape },
    Done,
  ),
  'DELETE /chats/:chat': route('Deletes a chat, with what it read and its Undo.', { chat: Id }, Done),
  'POST /chats/:chat/messages': route('Starts a turn.', { chat: Id, text: z.string().trim().min(1) }, Done),
  'POST /chats/:chat/stop': route('Stops the turn, in whatever process it runs.', { chat: Id }, Done),
  'GET /chats/:chat/replay/:subject': route(
    'A run or a turn, step by step.',
    { chat: Id, subject: Id },
    z.array(ReplayStep),
  ),
  'GET /chats/:chat/picture': route(
    "A JPEG, PNG, GIF or WebP file in the chat's work folders.",
    { chat: Id, path: z.string().min(1) },
    'image/*',
  ),
  'POST /questions/:question': route(
    'Answers a question. `taken` is false if it had an answer already.',
    { question: Id, ...Reply.shape },
    z.object({ taken: z.boolean() }),
  ),
  'GET /runs/:run': route(
    'An opened story, with the header that its script would be saved with.',
    { run: Id },
    Trail.extend({ state: Run, script: z.string(), header: ScriptHeader, turn: Spending.optional() }),
  ),
  'POST /runs/:run/stop': route('Stops one run.', { run: Id }, Done),
  'POST /runs/:run/resume': route('Carries on a run.', { run: Id, keepGoing: z.boolean().optional() }, Done),
  'GET /calls/:call': route(
    "A finished call's input and answer. `cut` counts the characters of the answer that are left out.",
    { call: Id },
    z.object({
      tool: z.string(),
      input: z.unknown(),
      status: z.enum(['done', 'failed', 'declined']),
      output: z.string(),
      cut: z.number(),
    }),
  ),
  'GET /folders': route(
    'The folders inside a folder, for choosing a work folder.',
    { path: z.string().min(1) },
    z.object({
      path: z.string(),
      parent: z.string().optional(),
      folders: z.array(z.object({ name: z.string(), path: z.string() })),
    }),
  ),
};
