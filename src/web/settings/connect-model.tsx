import { ChevronRight, Cpu, KeyRound, type LucideIcon, Server, UserRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AnswerOf, RequestOf } from '../../protocol/api.ts';
import { isApiKind, PROVIDER_KINDS, PROVIDERS, type ProviderKind } from '../../protocol/provider-kinds.ts';
import { counted } from '../../protocol/text.ts';
import { api } from '../api.ts';
import { useLoad } from '../load.ts';
import { Dialog, FormDialog } from '../parts/dialog.tsx';
import { Field, Select, Tick, typed } from '../parts/fields.tsx';
import { Loaded } from '../parts/states.tsx';
import { SignIn } from './sign-in.tsx';

type Draft = Omit<RequestOf<'POST /providers/test'>, 'install'>;
type Listed = AnswerOf<'POST /providers/test'>;

interface Offer {
  icon: LucideIcon;
  title: string;
  about: string;
  draft: Draft;
  /** For one that needs a program: whether that has yet to be installed. */
  install?: boolean;
}

export function iconOf(kind: ProviderKind): LucideIcon {
  if (!isApiKind(kind)) return UserRound;
  return kind === 'openai-compatible' ? Server : KeyRound;
}

const KEY_HINTS: Partial<Record<ProviderKind, string>> = {
  'claude-code': 'Leave it empty to use Claude Code’s own sign-in.',
  'openai-compatible': 'Leave it empty if the server needs none.',
};

function offersOf({ servers, toInstall }: AnswerOf<'GET /providers/nearby'>): Offer[] {
  const running = servers.map(
    ({ name, title, baseUrl, models }): Offer => ({
      icon: Cpu,
      title,
      about: `Running on this computer, with ${counted(models.length, 'model')}`,
      draft: { kind: 'openai-compatible', name, baseUrl },
    }),
  );
  const kinds = PROVIDER_KINDS.map(
    (kind): Offer => ({ ...PROVIDERS[kind], icon: iconOf(kind), draft: { kind }, install: toInstall[kind] }),
  );
  return [...running, ...kinds];
}

function Offers({ onPick, onClose }: { onPick(offer: Offer): void; onClose(): void }): ReactNode {
  return (
    <Dialog title="Connect a model" onClose={onClose}>
      <div className="dialog-body">
        <Loaded load={useLoad('GET /providers/nearby', {})} waiting="Looking for models on this computer…">
          {(nearby) => (
            <div className="choices">
              {offersOf(nearby).map((offer) => (
                <button key={offer.title} type="button" className="choice" onClick={() => onPick(offer)}>
                  <offer.icon />
                  <span className="grow">
                    {offer.title}
                    <small>{offer.about}</small>
                  </span>
                  <ChevronRight />
                </button>
              ))}
            </div>
          )}
        </Loaded>
      </div>
    </Dialog>
  );
}

interface ReachProps {
  offer: Offer;
  onReached(draft: Draft, models: Listed): void;
  onBack(): void;
  onClose(): void;
}

function Reach(props: ReachProps): ReactNode {
  const { title, about, draft: start, install } = props.offer;
  const asksAddress = start.kind === 'openai-compatible' && !start.baseUrl;
  const asksKey = start.kind !== 'codex' && !start.baseUrl;
  const hint = KEY_HINTS[start.kind];
  async function reach(form: FormData, closed: AbortSignal): Promise<false> {
    const baseUrl = typed(form, 'baseUrl') ?? start.baseUrl;
    // Named after its host, so that a second server does not replace the first.
    const name = asksAddress
      ? URL.parse(baseUrl ?? '')
          ?.host.replace(/[^\w.]+/g, '-')
          .replace(/^\W+/, '')
      : start.name;
    const draft = { ...start, name, baseUrl, key: typed(form, 'key') };
    props.onReached(
      draft,
      await api('POST /providers/test', { ...draft, install: install || form.has('install') }, closed),
    );
    return false;
  }
  return (
    <FormDialog
      title={title}
      submit={install ? 'Install and continue' : 'Continue'}
      meanwhile={<SignIn waiting={install ? 'Installing. This can take a few minutes.' : undefined} />}
      also={
        <button type="button" className="button" onClick={props.onBack}>
          Back
        </button>
      }
      onSubmit={reach}
      onClose={props.onClose}
    >
      {!asksKey && <p>{about}.</p>}
      {install && (
        <p className="soft">This needs a program of about 400 MB, which Whelk installs into its own folder.</p>
      )}
      {install === false && (
        <Tick
          label="Install Whelk’s own copy of its program"
          hint="About 400 MB. Only if the one on this computer is too old."
          name="install"
        />
      )}
      {asksAddress && (
        <Field label="Address" name="baseUrl" type="url" placeholder="https://openrouter.ai/api/v1" required />
      )}
      {asksKey && (
        <Field
          label="API key"
          name="key"
          type="password"
          hint={hint ?? 'It is sealed on this computer.'}
          required={!hint}
        />
      )}
    </FormDialog>
  );
}

function Pick({ draft, models, onClose }: { draft: Draft; models: Listed; onClose(): void }): ReactNode {
  const [model, setModel] = useState((models.find(({ tools }) => tools) ?? models[0])?.name ?? '');
  const isUnknown = models.find(({ name }) => name === model)?.tools === undefined;
  const field = {
    label: 'Model',
    value: model,
    onChange: ({ target }: { target: { value: string } }) => setModel(target.value),
  };
  const save = (form: FormData, closed: AbortSignal): Promise<unknown> =>
    api('POST /providers', { ...draft, model, tools: isUnknown ? form.has('tools') : undefined }, closed);
  return (
    <FormDialog title="Choose a model" submit="Connect" onSubmit={save} onClose={onClose}>
      {models.length > 0 ? (
        <Select {...field} options={models.map(({ name }) => [name, name])} />
      ) : (
        <Field {...field} hint="The server has no list, so type the name." required />
      )}
      {isUnknown && (
        <Tick
          label="It can use tools"
          hint="Its server does not say. Without tools it can only chat."
          name="tools"
          defaultChecked
        />
      )}
    </FormDialog>
  );
}

export function ConnectModel({ onClose }: { onClose(): void }): ReactNode {
  const [offer, setOffer] = useState<Offer>();
  const [reached, setReached] = useState<{ draft: Draft; models: Listed }>();
  if (!offer) return <Offers onPick={setOffer} onClose={onClose} />;
  if (reached) return <Pick {...reached} onClose={onClose} />;
  return (
    <Reach
      offer={offer}
      onReached={(draft, models) => setReached({ draft, models })}
      onBack={() => setOffer(undefined)}
      onClose={onClose}
    />
  );
}
