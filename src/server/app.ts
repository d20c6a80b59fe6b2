import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { API, type RouteName } from '../protocol/api.ts';
import type { Route } from '../protocol/api-route.ts';
import { messageOf, Problem, UsageProblem } from '../protocol/problem.ts';
import { isRecord } from '../protocol/views/returned.ts';
import { admit, type Keys } from './admit.ts';
import { type Desk, type Handlers, NotFound } from './desk.ts';
import { hasBody, openApi } from './openapi.ts';
import { servePage } from './page.ts';
import { changeHandlers } from './routes/changes.ts';
import { chatHandlers } from './routes/chats.ts';
import { connectHandlers } from './routes/connect.ts';
import { scriptHandlers } from './routes/scripts.ts';
import { settingHandlers } from './routes/settings.ts';

const BODY_BYTES = 1024 * 1024;

async function bodyOf({ req }: Context): Promise<Record<string, unknown>> {
  const body: unknown = req.header('content-type')?.startsWith('application/json') && (await req.json().catch(() => 0));
  if (!isRecord(body)) throw new UsageProblem('The body must be a JSON object, sent as application/json.');
  return body;
}

async function inputOf(context: Context, { input }: Route): Promise<unknown> {
  const rest = hasBody(context.req.method) ? await bodyOf(context) : context.req.query();
  const checked = input.safeParse({ ...rest, ...context.req.param() });
  if (checked.success) return checked.data;
  const mistakes = checked.error.issues.map(({ path, message }) =>
    [path.join('.'), message].filter(Boolean).join(': '),
  );
  throw new UsageProblem(`${mistakes.join('. ')}.`);
}

function statusOf(error: unknown): 400 | 404 | 409 | 500 {
  if (error instanceof NotFound) return 404;
  if (error instanceof UsageProblem) return 400;
  return error instanceof Problem ? 409 : 500;
}

export function createApp(desk: Desk, keys: Keys): Hono {
  const handlers: Handlers<RouteName> = {
    ...chatHandlers(desk),
    ...changeHandlers(desk),
    ...scriptHandlers(desk),
    ...settingHandlers(desk),
    ...connectHandlers(desk),
  };
  const app = new Hono();
  app.use(admit(keys));
  app.use(
    bodyLimit({
      maxSize: BODY_BYTES,
      onError: (context) => context.json({ error: 'That is more than the 1 MB that one request may hold.' }, 413),
    }),
  );
  for (const name of Object.keys(API) as RouteName[]) {
    const [method, path] = name.split(' ') as [string, string];
    app.on(method, `/api${path}`, async (context) => {
      const answer: object = await handlers[name]((await inputOf(context, API[name])) as never, context);
      if (method !== 'GET') desk.changes.dispatchEvent(new Event('changed'));
      return typeof API[name].answer === 'string' ? (answer as Response) : context.json(answer);
    });
  }
  app.get('/api/openapi.json', (context) => context.json(openApi()));
  app.get('*', servePage());
  app.notFound((context) => context.json({ error: 'There is nothing at this address.' }, 404));
  app.onError((error, context) => {
    if (!(error instanceof Problem)) desk.report(error);
    return context.json({ error: messageOf(error) }, statusOf(error));
  });
  return app;
}
