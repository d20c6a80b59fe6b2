import { spaceHeld } from '../chat/upkeep/forget.ts';
import { sizeText } from '../protocol/size.ts';
import type { Check } from './checks.ts';

export const check: Check = async ({ store }) => {
  const bytes = await spaceHeld(store);
  const text = `${bytes === 0 ? 'No copy' : sizeText(bytes)} is kept for Undo in ${store.home}, for ${store.settings.current().undo.days} days.`;
  return [{ name: 'Undo', status: 'ok', text }];
};
