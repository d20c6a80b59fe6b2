import type { ReactNode } from 'react';
import { api } from '../api.ts';
import { useLive } from '../load.ts';
import { Section } from '../parts/page.tsx';
import { Loaded } from '../parts/states.tsx';
import { Switch } from '../parts/switch.tsx';

export function Tools(): ReactNode {
  return (
    <Loaded load={useLive('GET /tools', {})}>
      {(tools) =>
        [...Map.groupBy(tools, ({ server }) => server)].map(([server, own]) => (
          <Section
            key={server ?? ''}
            title={server ? `From ${server}` : 'Whelk’s own tools'}
            about={server ? undefined : 'No model and no script can use a tool that is turned off.'}
          >
            <div className="card switches">
              {own.map(({ name, about, on }) => (
                <Switch
                  key={name}
                  label={name}
                  hint={about}
                  on={on}
                  onChange={(next) => api('PATCH /tools/:tool', { tool: name, on: next })}
                />
              ))}
            </div>
          </Section>
        ))
      }
    </Loaded>
  );
}
