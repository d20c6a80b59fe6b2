import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { CODEX } from '../support/model-engines.ts';
import type { Place } from '../support/place.ts';
import { startSite } from '../support/site.ts';
import type { Relay } from './codex-relay.ts';

/** Writes a program for the provider's `program` setting, which is the real Codex behind a relay. */
export function relayedCodex(place: Place, options: Omit<Relay, 'codex' | 'log'> = {}) {
  const [program, log] = [join(place.root, 'codex.mjs'), join(place.root, 'codex.log')];
  const relay = JSON.stringify(import.meta.resolve('./codex-relay.ts'));
  writeFileSync(program, `(await import(${relay})).relay(${JSON.stringify({ ...options, codex: CODEX, log })});`);
  const heard = (): any[] => JSON.parse(`[${readFileSync(log, 'utf8').trim().replaceAll('\n', ',')}]`);
  return { program, heard };
}

/** Every token that the issuer gives holds this. */
export const TOKEN_MARK = 'planted-token';

function jwt(serial: number, seconds: number) {
  const claims = {
    email: 'me@example.org',
    exp: Math.floor(Date.now() / 1000) + seconds,
    'https://api.openai.com/auth': { chatgpt_plan_type: 'plus', chatgpt_account_id: 'account', chatgpt_user_id: 'me' },
  };
  const parts = [{ alg: 'none' }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'));
  return `${parts.join('.')}.${TOKEN_MARK}-access-${serial}`;
}

const json = (value: object, status = 200) => ({
  status,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(value),
});

/** A stand-in for ChatGPT's sign-in. As with the real one, a refresh token works once. */
export async function startIssuer() {
  const issuer = { serial: 0, reused: 0, revoked: [] as string[], isApproved: true };
  const refreshToken = () => `${TOKEN_MARK}-refresh-${issuer.serial}`;
  function issue() {
    const token = jwt(++issuer.serial, 864_000);
    return json({ id_token: token, access_token: token, refresh_token: refreshToken() });
  }
  const site = await startSite({
    '/api/accounts/deviceauth/usercode': json({ device_auth_id: 'device', user_code: 'ABCD-1234', interval: '1' }),
    '/api/accounts/deviceauth/token': () =>
      issuer.isApproved ? json({ authorization_code: 'code', code_challenge: 'a', code_verifier: 'b' }) : json({}, 400),
    async '/oauth/token'(request) {
      const body = await text(request);
      if (body.includes('authorization_code') || body.includes(refreshToken())) return issue();
      issuer.reused++;
      return json({ error: { code: 'refresh_token_reused', message: `Spent: ${body}` } }, 401);
    },
    async '/oauth/revoke'(request) {
      issuer.revoked.push(await text(request));
      return json({});
    },
  });
  onTestFinished(site.close);
  return Object.assign(issuer, {
    site,
    env: {
      CODEX_APP_SERVER_LOGIN_ISSUER: site.url(''),
      CODEX_REFRESH_TOKEN_URL_OVERRIDE: site.url('/oauth/token'),
      CODEX_REVOKE_TOKEN_URL_OVERRIDE: site.url('/oauth/revoke'),
    },
  });
}
