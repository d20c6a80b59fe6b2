import { join } from 'node:path';
import { isInWork, namePath } from '../../files/within.ts';
import type { Place } from '../../protocol/effect.ts';
import { type Facts, type Objection, type Rule, refuse } from '../rule.ts';

function check({ path, under }: Place, verb: 'read' | 'change', { places, folders }: Facts): Objection | undefined {
  const why = verb === 'read' ? places.whyNoAccess : places.whyNoChange;

  const below = under?.map((one) => join(path, one)) ?? [];
  for (const one of [path, ...below]) {
    const cause = why(one);
    if (cause) return refuse(`Whelk does not ${verb} ${namePath(one, folders)}, in any mode: ${cause}.`);
  }
  return undefined;
}

/** Keys, sign-ins and what runs by itself later are out of reach, at both ends of a move or a copy. */
export const protectedPlace: Rule = ({ effect: { reads = [], changes = [], carries } }, facts) => {
  const carried = carries && [...reads, ...changes].find(({ path }) => path === carries.from)?.under;
  const changed = carries ? [...changes, { path: carries.to, under: carried }] : changes;
  for (const place of reads) {
    const objection = check(place, 'read', facts);
    if (objection) return objection;
  }
  for (const place of changed) {
    const objection = check(place, 'change', facts);
    if (objection) return objection;
  }
  const stray = changed.find(({ path }) => !isInWork(path, facts.folders));
  return stray && refuse(`${stray.path} is outside the work folder, and Whelk changes files only inside it.`);
};
