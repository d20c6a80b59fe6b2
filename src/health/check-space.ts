import { spaceHeld } from '../chat/upkeep/forget.ts';
import { sizeText } from '../protocol/size.ts';
import type { Check } from './checks.ts';

export const check: Check = async ({ store }) => {
  const bytes = await spaceHeld(store);
  const kept = `kept for Undo in ${store.home}, for ${store.settings.current().undo.days} days`;
  const text =
    bytes === 0
      ? `Copies of what a run overwrites or deletes are ${kept}. There are none now.`
      : `${sizeText(bytes)} is ${kept}.`;
  return [{ name: 'Undo', status: 'ok', text, heldBytes: bytes }];
};
