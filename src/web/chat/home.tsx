import { ArrowRight, Globe, Images, type LucideIcon, Mail, Plug } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ChatChoices } from '../../protocol/api-chats.ts';
import type { Overview } from '../../protocol/api-settings.ts';
import { api } from '../api.ts';
import { useKept } from '../kept.ts';
import { useAction, useLive } from '../load.ts';
import logo from '../logo.svg';
import { useTitle } from '../parts/page.tsx';
import { Failure, Loaded, Spinner } from '../parts/states.tsx';
import { goTo, linkTo } from '../route.ts';
import { ConnectModel } from '../settings/connect-model.tsx';
import { Composer, useDraft } from './composer.tsx';

const IDEAS: [LucideIcon, string, string][] = [
  [Images, 'Rename photos by date', 'Give each photo in this folder the name of the moment it was taken.'],
  [Mail, 'Tag invoices in my mail', 'Find the invoices in my mailbox and tag them.'],
  [Globe, 'Compare prices', 'Make a table of the prices on these pages:\n'],
];

function useTrial(): { start(): void; busy: boolean; error?: string } {
  const { run, busy, error } = useAction();
  return { busy, error, start: () => run(async () => goTo('chat', (await api('POST /trial', {})).chat)) };
}

function Welcome(): ReactNode {
  const [connecting, setConnecting] = useState(false);
  const trial = useTrial();
  useTitle('Welcome');
  return (
    <>
      <div className="hero">
        <img src={logo} alt="" />
        <h1>Hundreds of small chores, one request</h1>
        <p>
          Whelk works through your files, mail and web pages. It asks before it changes anything, and you can undo a
          whole job with one press.
        </p>
      </div>
      <div className="offers">
        <section className="card offer">
          <Images />
          <h2>See it work</h2>
          <p className="soft">Rename a folder of sample photos by date, then put them back. No model is needed.</p>
          <button type="button" className="button primary" aria-disabled={trial.busy} onClick={trial.start}>
            Try it on sample photos
            {trial.busy ? <Spinner /> : <ArrowRight />}
          </button>
        </section>
        <section className="card offer">
          <Plug />
          <h2>Ask in your own words</h2>
          <p className="soft">Use an API key, a subscription, or a model that runs on this computer.</p>
          <button type="button" className="button" onClick={() => setConnecting(true)}>
            Connect a model
          </button>
        </section>
      </div>
      <Failure error={trial.error} />
      <p className="soft centred">
        You can also connect <a href={linkTo('settings', 'mail')}>a mailbox</a> or{' '}
        <a href={linkTo('settings', 'servers')}>an MCP server</a>.
      </p>
      {connecting && <ConnectModel onClose={() => setConnecting(false)} />}
    </>
  );
}

function NewChat({ overview }: { overview: Overview }): ReactNode {
  const [chosen, setChosen] = useKept<Partial<ChatChoices>>('choices', {});
  const choices: ChatChoices = { mode: 'ask', folders: overview.folders, ...chosen };
  const draft = useDraft('new');
  const trial = useTrial();
  useTitle('New chat');
  async function start(text: string): Promise<void> {
    const { chat } = await api('POST /chats', { ...choices, text });
    setChosen({});
    goTo('chat', chat);
  }
  return (
    <>
      <div className="hero">
        <h1>What needs doing?</h1>
      </div>
      <Composer
        {...{ draft, overview, choices }}
        onChoose={async (change) => setChosen({ ...chosen, ...change })}
        onSend={start}
      />
      <div className="line wrap centred">
        {IDEAS.map(([Icon, name, text]) => (
          <button key={name} type="button" className="button round" onClick={() => draft.offer(text)}>
            <Icon />
            {name}
          </button>
        ))}
      </div>
      <p className="centred">
        <button type="button" className="button quiet" onClick={trial.start}>
          Or try it on sample photos
        </button>
      </p>
      <Failure error={trial.error} />
    </>
  );
}

export function Home(): ReactNode {
  const load = useLive('GET /overview', {});
  return (
    <div className="scroller">
      <div className="home">
        {load.error && !load.value && <h1>Something needs mending first</h1>}
        <Loaded load={load}>
          {(overview) => (overview.models.length > 0 ? <NewChat overview={overview} /> : <Welcome />)}
        </Loaded>
      </div>
    </div>
  );
}
