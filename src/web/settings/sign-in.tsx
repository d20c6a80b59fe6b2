import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLive } from '../load.ts';

/** For a dialog whose request may turn out to need a sign-in elsewhere. Until then it shows `waiting`. */
export function SignIn({ waiting }: { waiting?: string }): ReactNode {
  const { url, code } = useLive('GET /sign-in', {}).value ?? {};
  const address = URL.parse(url ?? '');
  const canOpen = address && /^https?:$/.test(address.protocol);
  if (!canOpen && !waiting) return null;
  return (
    <div className="callout good" role="status">
      {canOpen ? (
        <div className="line wrap grow">
          <div className="grow">
            Sign in at {address.host}
            {code ? ', with this code:' : ', then come back here.'}
            {code && <p className="sign-in-code">{code}</p>}
          </div>
          <a className="button" href={address.href} target="_blank" rel="noreferrer">
            Open the sign-in page
            <ExternalLink />
          </a>
        </div>
      ) : (
        waiting
      )}
    </div>
  );
}
