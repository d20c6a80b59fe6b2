import { expect, test } from 'vitest';
import { onlyReads, readCommand } from './index.ts';

const where = { folders: ['/home/me/work'], userHome: '/home/me' };

test.each([
  'ls -la | grep x > /dev/null 2>&1',
  "sed -n '/a/,/b/p; s|x|y|g' f",
  'cat <<EOF\n$(date)\nEOF',
  'bash -c "cat a | wc -l"',
  'find . -name x -exec cat {} \\;',
])('%s only reads', (command) => expect(onlyReads(command)).toBe(true));

test.each([
  'cat a > b',
  'cat a >& b',
  'cat <> b',
  '{ ls; } > b',
  'echo $(rm a)',
  'echo `touch a`',
  'echo "${x:-$(touch a)}"',
  'echo $(( $(touch a) ))',
  'cat <(touch a)',
  'cat <<EOF\n$(touch a)\nEOF',
  '[[ -f $(touch a) ]]',
  'case x in x) touch a;; esac',
  'ls; touch a',
  'ls() { touch a; }; ls',
  'PATH=. ls',
  'env PATH=. ls',
  'read PATH; ls',
  'printf -v PATH .; ls',
  './ls',
  '$x',
  'x=ls; $x',
  'sed -i s/a/b/ f',
  'sed --in-pl s/a/b/ f',
  "sed 'w out' f",
  "sed 's/a/b/w out' f",
  "sed 's/a/b/e' f",
  "sed -e p -e '1e touch a' f",
  'sed d *',
  'sort -uo a b',
  'sort --out=a b',
  'x=-oa; sort $x b',
  'uniq a b',
  'awk \'{ print > "a" }\' f',
  'awk \'BEGIN { system("touch a") }\'',
  'awk -f program f',
  'find . -delete',
  'find . -fprint a',
  'find . -exec rm {} +',
  'ls | xargs rm',
  'ls | xargs sort',
  'ls | xargs -I{} sh -c {}',
  'timeout 5 touch a',
  'git -c core.pager=x log',
  'git diff --output=a',
  'git branch new',
  'git stash',
  'rg --pre ./x a',
  'tar -xf a.tar',
  'bash run.sh',
  'sh -c "touch a"',
  'cat < /dev/tcp/example.org/80',
  'echo "unclosed',
  'awk \'{ print "a;b" > "c" }\' f',
  'gunzip a.gz',
  'git tag -l -d v1',
  'exiftool -TagsFromFile a b',
  'exiftool -Make=x a',
])('%s cannot be shown to only read', (command) => expect(onlyReads(command)).toBe(false));

test('a command that is nested without end counts as not parsed', () => {
  expect(readCommand(`${'$('.repeat(3000)}ls${')'.repeat(3000)}`, where).parsed).toBe(false);
});

test('paths follow cd, variables and loops', () => {
  const deleted = (command) => readCommand(command, where).deleted.map(({ path }) => path);
  expect(deleted('(cd a && rm b); rm c')).toEqual(['/home/me/work/a/b', '/home/me/work/c']);
  expect(deleted('d=..; rm -r "$d/x" "$HOME"')).toEqual(['/home/me/x', '/home/me']);
  expect(deleted('for f in *.txt; do rm "$f"; done')).toEqual(['/home/me/work/*.txt']);
  expect(deleted('find docs -name "*.md" | xargs rm')).toEqual(['/home/me/work/docs/**/*.md']);
});

test('a program that may read any file says so', () => {
  const namesAll = (command) => readCommand(command, where).namesAll;
  expect(['cat a | sort > b', 'cp a b', 'echo hi'].map(namesAll)).toEqual([true, true, true]);
  expect(['python3 x.py', 'grep -r x', 'cat $(ls)', 'ls | xargs cat'].map(namesAll)).not.toContain(true);
});
