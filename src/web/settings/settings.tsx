import type { ComponentType, ReactNode } from 'react';
import type { SettingsView } from '../../protocol/api-settings.ts';
import { useLive } from '../load.ts';
import { Page } from '../parts/page.tsx';
import { Loaded } from '../parts/states.tsx';
import { linkTo } from '../route.ts';
import { Mail } from './mail.tsx';
import { Models } from './models.tsx';
import { Permissions } from './permissions.tsx';
import { Servers } from './servers.tsx';
import { Skills } from './skills.tsx';
import { Tools } from './tools.tsx';

type Tab = [id: string, name: string, Body: ComponentType<{ settings: SettingsView }>];

const TABS: [Tab, ...Tab[]] = [
  ['models', 'Models', Models],
  ['mail', 'Mail', Mail],
  ['servers', 'MCP servers', Servers],
  ['tools', 'Tools', Tools],
  ['permissions', 'Permissions', Permissions],
  ['skills', 'Skills', Skills],
];

export function Settings({ tab }: { tab: string }): ReactNode {
  const load = useLive('GET /settings', {});
  const [current, , Body] = TABS.find(([id]) => id === tab) ?? TABS[0];
  return (
    <Page title="Settings">
      <nav className="tabs" aria-label="Settings">
        {TABS.map(([id, name]) => (
          <a key={id} href={linkTo('settings', id)} aria-current={id === current ? 'page' : undefined}>
            {name}
          </a>
        ))}
      </nav>
      <Loaded load={load}>
        {(settings) => (
          <>
            <Body settings={settings} />
            <small>Settings are kept in {settings.path}. Keys and passwords are sealed apart from them.</small>
          </>
        )}
      </Loaded>
    </Page>
  );
}
