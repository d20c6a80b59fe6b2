import { expect, test } from 'vitest';
import { textOf } from './words.ts';

test('a character that reorders text is spelled out, and right-to-left words are left alone', () => {
  expect(textOf('photo\u202Egpj.exe')).toBe('photo\\u202Egpj.exe');
  expect(textOf('חשבונית.pdf')).toBe('חשבונית.pdf');
});
