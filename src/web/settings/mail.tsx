import { Mail as Envelope } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { SettingsView } from '../../protocol/api-settings.ts';
import type { MailServer } from '../../protocol/settings/mail.ts';
import { api } from '../api.ts';
import { useLoad } from '../load.ts';
import { FormDialog } from '../parts/dialog.tsx';
import { AddButton, RemoveButton } from '../parts/dialog-buttons.tsx';
import { Field, Select, typed } from '../parts/fields.tsx';
import { Section } from '../parts/page.tsx';
import { Empty } from '../parts/states.tsx';

const SECURITY = [
  ['', 'Automatic'],
  ['implicit', 'TLS'],
  ['starttls', 'STARTTLS'],
  ['none', 'None (local only)'],
] as const;

function ServerFields(props: { id: 'imap' | 'smtp'; use: string; legend: string; known?: MailServer }): ReactNode {
  const { id, use, legend, known } = props;
  return (
    <fieldset className="server">
      <legend className="caption">{legend}</legend>
      <Field
        label="Server"
        aria-label={`${use} server`}
        name={`${id}:host`}
        defaultValue={known?.host}
        required={id === 'imap'}
        spellCheck={false}
      />
      <Field
        label="Port"
        aria-label={`${use} port`}
        name={`${id}:port`}
        defaultValue={known?.port}
        type="number"
        min={1}
        max={65_535}
      />
      <Select
        label="Security"
        aria-label={`${use} security`}
        name={`${id}:tls`}
        defaultValue={known?.tls}
        options={SECURITY}
      />
    </fieldset>
  );
}

function serverOf(form: FormData, id: 'imap' | 'smtp'): MailServer {
  const [host = '', port, tls] = ['host', 'port', 'tls'].map((key) => typed(form, `${id}:${key}`));
  return { host, port: port ? Number(port) : undefined, tls: tls as MailServer['tls'] };
}

function connect(form: FormData, closed: AbortSignal): Promise<unknown> {
  const imap = { ...serverOf(form, 'imap'), user: typed(form, 'user'), tokenCommand: typed(form, 'tokenCommand') };
  const smtp = serverOf(form, 'smtp');
  const account = { address: typed(form, 'address') ?? '', imap, smtp: smtp.host ? smtp : undefined };
  return api('POST /mail', { account, password: form.get('password')?.toString() }, closed);
}

function ConnectMail({ onClose }: { onClose(): void }): ReactNode {
  const [address, setAddress] = useState('');
  const known = useLoad('GET /mail/provider', { address: address.trim() }).value?.provider;
  return (
    <FormDialog title="Connect a mailbox" kind="wide" submit="Test and connect" onSubmit={connect} onClose={onClose}>
      <Field
        label="Email address"
        name="address"
        type="email"
        required
        onChange={({ target }) => setAddress(target.value)}
      />
      {known?.needsToken ? (
        <Field
          label="Command that prints an access token"
          name="tokenCommand"
          hint={`${known.name} accepts no password, only OAuth.`}
          required
        />
      ) : (
        <Field
          label="Password"
          name="password"
          type="password"
          hint={known?.notice ?? 'It is sealed on this computer.'}
          required
        />
      )}
      <div key={known?.name} className="stack">
        <ServerFields id="imap" use="Reading" legend="Reading (IMAP)" known={known?.imap} />
        <ServerFields id="smtp" use="Sending" legend="Sending (SMTP), if you want it" known={known?.smtp} />
      </div>
      <Field label="User name" name="user" hint="Only if it is not your address." />
    </FormDialog>
  );
}

export function Mail({ settings: { mail } }: { settings: SettingsView }): ReactNode {
  return (
    <Section
      title="Mailboxes"
      about="Whelk can search, read, label, file and send your mail."
      action={<AddButton words="Connect a mailbox" dialog={ConnectMail} />}
    >
      {mail.length === 0 ? (
        <Empty icon={Envelope} title="No mailbox is connected">
          Gmail, iCloud, Fastmail and any other that has IMAP will do.
        </Empty>
      ) : (
        <ul className="card rows">
          {mail.map(({ address, host, sends }) => (
            <li key={address} className="row">
              <span className="emblem good">
                <Envelope />
              </span>
              <span className="grow">
                <strong>{address}</strong>
                <small>
                  {host} · {sends ? 'reads and sends' : 'cannot send'}
                </small>
              </span>
              <RemoveButton what={address} onRemove={() => api('DELETE /mail/:address', { address })}>
                Whelk forgets the password. Your mail stays as it is.
              </RemoveButton>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
