import { ask, type Rule } from '../rule.ts';

export const noUndo: Rule = ({ effect: { kind, irreversible } }) =>
  irreversible !== undefined && (kind === 'change-files' || kind === 'command')
    ? ask(`Undo could not put this back: ${irreversible.replace(/\.$/, '')}.`)
    : undefined;
